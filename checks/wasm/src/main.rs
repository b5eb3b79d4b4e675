//! Only the entry point and the allocator come from `std`.

fn main() {
    assert!(without_std::all_is_right().unwrap());
}
