fn main() {
    let mut light = 1;
    behaviour::toggle(&mut light);
    assert_eq!(light, 0);
    behaviour::quit_unless(true);
}
