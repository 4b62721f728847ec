fn main() {
    let mut status = 0;
    behaviour::exit_status(&mut status);
    std::process::exit(status);
}
