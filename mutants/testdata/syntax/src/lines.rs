pub fn untested(count: &mut u8) {
    count.clone_from(&1);
    count.clone_from(&2);
}

#[test]
fn knows_its_line() {
    assert_eq!(line!(), 8);
}
