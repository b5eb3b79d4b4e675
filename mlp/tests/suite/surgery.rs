//! Networks from the parts of others.

use crate::support::{assert_close, assert_refused, codes_among, values, with_every_stage};
use mlp::{Activation::*, Network};

#[test]
fn slices_compute_the_whole_and_join_to_it() {
    let mut whole = with_every_stage::<f64>();
    whole.entries_mut().insert("note".into(), "mine".into());
    let x = codes_among(&whole, values(20, 6));
    for cut in [1, 3] {
        let first = whole.slice(..cut).unwrap();
        let second = whole.slice(cut..).unwrap();
        let outputs = second.predict(&first.predict(&x).unwrap()).unwrap();
        assert_close(
            "outputs",
            &outputs,
            whole.predict(&x).unwrap().as_slice().unwrap(),
        );
        assert_eq!(first.join(&second).unwrap(), whole);
    }
    assert_eq!(whole.slice(..).unwrap(), whole);
}

#[test]
fn a_cut_or_a_join_that_cannot_work_is_refused() {
    let whole = with_every_stage::<f32>();
    assert_refused(whole.slice(2..), "starts before the slice");
    assert_refused(whole.slice(1..1), "at least one");
    assert_refused(whole.slice(..5), "must be below");
    let head = whole.slice(3..).unwrap();
    assert_refused(whole.join(&head), "must be 3, got 12");
    let before = Network::builder(2).layer(6, Tanh).build().unwrap();
    assert_refused(before.join(&whole), "must come first");
}

#[test]
fn a_new_head_leaves_the_body_as_it_is() {
    let whole = with_every_stage::<f32>();
    let mut changed = whole.clone();
    changed.replace_head(5, Tanh, 7).unwrap();
    let head = Network::builder(12).layer(5, Tanh).seed(7).build().unwrap();
    assert_eq!(changed, whole.slice(..3).unwrap().join(&head).unwrap());

    let mut kept = whole.clone();
    assert_refused(kept.replace_head(0, Tanh, 7), "layer 3");
    assert_refused(kept.set_last_activation(LeakyRelu(f32::NAN as _)), "finite");
    assert_eq!(kept, whole);
    assert_refused(
        whole.slice(..3).unwrap().replace_head(2, Tanh, 0),
        "join one instead",
    );
}

#[test]
fn a_linear_last_activation_gives_the_logits() {
    let mut network = with_every_stage::<f32>();
    let x = codes_among(&network, values(20, 6));
    let logits = network.logits(&x).unwrap();
    assert_ne!(network.predict(&x).unwrap(), logits);
    network.set_last_activation(Linear).unwrap();
    assert_eq!(network.predict(&x).unwrap(), logits);
}
