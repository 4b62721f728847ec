fn main() {
    let mut count = 0;
    tables::level_count(&mut count);
    println!("cargo::rustc-env=LEVELS={count}");
}
