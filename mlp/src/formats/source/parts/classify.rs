/// The index of the likeliest class, and its name.
///
/// # Errors
/// As [`predict`].
#[allow(dead_code)]
pub fn classify(inputs: &[Real; INPUTS]) -> Result<(usize, &'static str), Error> {
    Ok(likeliest(&predict(inputs)?, &CLASSES))
}
