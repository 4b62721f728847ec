//! Where each kind of mutant is placed. A placement too near would give a wrong verdict, and one too
//! far costs a build. In the code, `«old→new»` is the mutant.

use std::ops::Range;

use super::Placement::{Body, Near, Rebuild, Unviable};
use super::*;
use crate::source::Genre::{self, BinaryOperator, Expression, FnValue, Free, MatchArm, Statement};

fn mutant(source: &Arc<Source>, range: Range<usize>, new: &str, genre: Genre) -> Mutant {
    Mutant {
        name: String::new(),
        package: String::new(),
        source: Arc::clone(source),
        range,
        replacement: new.to_owned(),
        genre,
        runs_every_test: false,
    }
}

/// The mutant's placement, and the woven text.
fn weave(genre: Genre, code: &str) -> (Placement, String) {
    let [before, old, new, after] = Vec::from_iter(code.split(['«', '→', '»']))[..] else {
        panic!("no mutant in {code}")
    };
    let source = Source::new("src/lib.rs".into(), &[before, old, after].concat());
    let mutants = [mutant(&source, before.len()..before.len() + old.len(), new, genre)];
    let mut weaver = Weaver::new(&mutants, &[source]);
    let text = weaver.weave().files().map(|(_, text)| text).collect();
    (weaver.placement(0), text)
}

#[track_caller]
fn assert_placed(expected: Placement, genre: Genre, cases: &[&str]) {
    cases.iter().for_each(|code| assert_eq!(weave(genre, code).0, expected, "{code}"));
}

#[test]
fn a_constant_is_woven_only_if_nothing_needs_it_at_compile_time() {
    let placed =
        |rest: &str| weave(BinaryOperator, &format!("const N: usize = 1 «+→*» 2;\n{rest}")).0;
    for rest in [
        "fn f() -> usize { N }",
        "const M: usize = N + 1; fn f() -> usize { M }",
        "const fn f() -> usize { N }",
        "use self::{a::N, b};",
        "fn f() { assert_eq!(N, 3); let _ = vec![0; N]; }",
        "fn f() -> usize { Other::N }",
        "/// Holds N things.\nfn f() {}",
        "#[doc = \"{N}\"] fn f() {}",
        "trait T { fn f() -> usize { N } }",
        "fn f() { log::info!(\"{}\", N); }",
        "macro_rules! m { () => {}; ($($a:literal, $b:expr),*) => {} } fn f() { m!(1, N); }",
    ] {
        assert_eq!(placed(rest), Near, "{rest}");
    }
    for rest in [
        "struct S([u8; N]);",
        "fn f() { let _ = [0; N]; }",
        "fn f() { let _ = [N; 2]; }",
        "fn f() { g::<{ N }>() }",
        "fn f() { let _ = const { N }; }",
        "fn f(n: usize) { match n { N => {} _ => {} } }",
        "fn f() { m!((N)); }",
        "macro_rules! m { ($a:expr) => {}; ($($a:tt)*) => {} } fn f() { m!(N); }",
        "macro_rules! m { (N) => {}; ($a:expr) => {} } fn f() { m!(N); }",
        "macro_rules! m { ($a:expr) => { stringify!($a) } } fn f() { m!(N); }",
        "macro_rules! info { ($a:ident) => {} } fn f() { info!(N); }",
        "macro_rules! m { ($a:expr) => { const M: usize = $a; } } m!(N);",
        "fn f() { println!(\"{N}\"); }",
        "static S: usize = N;",
        "enum E { A = N as isize }",
        "use self::N as M;",
        "use self::{N as M};",
        "const M: usize = [0; N].len();",
        "this file is no list of items: N",
        "use std::N;",
        "#[repr(align(N))] struct S;",
        "const _: usize = N;",
        "impl T for S { const M: usize = N; }",
        "trait T { const M: usize = N; }",
        "const M: usize = N; struct S([u8; M]);",
        "const fn f() -> usize { N } static S: usize = f();",
        "const fn f() -> usize { N } const fn g() -> usize { f() } struct S([u8; g()]);",
        "const fn f(n: usize) -> usize { while n > 9 {} n } const M: usize = f(N);",
        "impl S { const N: usize = 0; }",
        "/// ```\n/// assert_eq!(N, 3);\n/// ```\nfn f() {}",
        "/// Then:\n///\n///     assert_eq!(N, 3);\nfn f() {}",
        "mod m {\n/*!\n~~~\nassert_eq!(N, 3);\n~~~\n*/ }",
    ] {
        assert_eq!(placed(rest), Rebuild, "{rest}");
    }
}

#[test]
fn a_static_is_woven_only_if_it_is_a_plain_table() {
    let placed = |start: &str, value: &str| weave(Expression, &format!("{start} = {value};")).0;
    assert_eq!(placed("static T: [i8; 1]", "[«-→»1]"), Near);
    assert_eq!(placed("#[rustfmt::skip] pub static T: &[i8]", "&[«-→»1]"), Near);
    assert_eq!(placed("static T: i8", "«-→»1"), Rebuild);
    assert_eq!(placed("static mut T: [i8; 1]", "[«-→»1]"), Rebuild);
    assert_eq!(placed("#[no_mangle] static T: [i8; 1]", "[«-→»1]"), Rebuild);
    assert_eq!(placed("static T: [S; 1]", "[S(«-→»1, &T)]"), Rebuild);
    assert_eq!(placed("static U: [R; 1] = [R(&T)]; static T: [S; 1]", "[S(«-→»1, &U)]"), Rebuild);
}

#[test]
fn a_mutant_of_a_long_table_holds_only_its_element() {
    let woven = |first: &str| {
        let zeros = "0, ".repeat(20);
        weave(Expression, &format!("const T: [i8; 22] = [{first}, {zeros}«-→»7];")).1
    };
    assert!(woven("1").contains("__it[21] = 7;"));
    assert!(!woven("#[cfg(a)] 1").contains("__it"));
}

#[test]
fn what_keeps_the_compiler_busy_for_minutes_is_left_out() {
    let (_, text) = weave(BinaryOperator, "#[inline(always)] fn f(a: u8) -> u8 { a «+→*» 2 }");
    assert!(text.starts_with("#[inline/*(always)*/] fn f"), "{text}");
    assert!(text.contains("{ 0 => a + 2, _ => a * 2, }"), "{text}");
}

#[test]
fn an_associated_constant_is_told_from_another_types_but_not_from_an_alias() {
    let placed = |rest: &str| {
        weave(BinaryOperator, &format!("impl S {{ const N: usize = 1 «+→*» 2; }} {rest}")).0
    };
    assert_eq!(placed("static A: usize = Other::N; static B: usize = u8::N;"), Near);
    assert_eq!(placed("static A: usize = S::N;"), Rebuild);
    assert_eq!(placed("type Other = S; static A: usize = Other::N;"), Rebuild);
    assert_eq!(placed("impl S { fn f() { let _ = [0; Self::N]; } }"), Rebuild);
}

#[test]
fn a_const_fn_is_woven_only_if_its_mutant_could_be_const() {
    assert_placed(Near, BinaryOperator, &["const fn f(a: u8) -> u8 { a «+→*» 2 }"]);
    assert_placed(
        Rebuild,
        BinaryOperator,
        &[
            "const fn f(a: u8) -> u8 { a «+→*» 2 } static S: u8 = f(1);",
            "impl S { const fn f(self) -> u8 { 1 «+→*» 2 } } const N: u8 = S.f();",
            "const fn f() -> u8 { 1 «+→*» 2 } m! { f }",
        ],
    );
    assert_placed(Unviable, FnValue, &["const fn f() -> S { «S→Default::default()» }"]);
    assert_placed(
        Body,
        FnValue,
        &[
            "const fn f(s: S) -> u8 { «s.0→1» }",
            "const fn f(n: u8, s: &S) -> Option<u8> { «None→Some(1)» }",
        ],
    );
    assert_placed(
        Rebuild,
        FnValue,
        &[
            "const fn f(s: S) -> Option<S> { «Some(s)→None» }",
            "const fn f() -> S { «S→S::new()» }",
            "const fn f() -> Vec<u8> { «Vec::new()→vec![1]» }",
        ],
    );
    assert_placed(Rebuild, Free, &["const fn f() -> u8 { «1→g()» }"]);
    assert_placed(Rebuild, Statement, &["const fn f(s: S) { «g(s)→()»; }"]);
    assert_placed(Near, Statement, &["const fn f(s: &S) { «g(s)→()»; }"]);
}

#[test]
fn a_deletion_that_may_take_a_variables_type_with_it_gets_a_body_of_its_own() {
    let placed =
        |start: &str| weave(Statement, &format!("fn f(a: A) {{ {start} {{ «g(n)→()»; }} }}")).0;
    for value in ["0", "-1.5", "None", "(1 + 2)", "a.parse()?", "&Vec::new()", "a.into().b[0]"] {
        assert_eq!(placed(&format!("let mut n = {value};")), Body, "{value}");
    }
    for start in ["let n;", "let m = 1; let n = m.abs();", "for n in 0..3"] {
        assert_eq!(placed(start), Body, "{start}");
    }
    for value in ["0u8", "'a'", "a", "a + 1", "1 as u8", "a.parse::<u8>()?", "a.len()", "-a.b"] {
        assert_eq!(placed(&format!("let n = {value};")), Near, "{value}");
    }
    assert_eq!(placed("let n: u8 = 0; let m = 0;"), Near);
    assert_placed(Body, Expression, &["fn f(dt: f32) { g(2.0« * dt→»); }"]);
    assert_placed(Near, Expression, &["fn f(v: f32, dt: f32) { g(v« * dt→»); }"]);
}

#[test]
fn a_switch_goes_around_the_least_code_that_keeps_temporaries_and_types() {
    for (body, arm) in [
        ("g(a - b «+→*» c);", "a - b * c"),
        ("g(a && b «<→>» c);", "b > c"),
        ("g(a.borrow().x «+→*» 1);", "{ g(a.borrow().x * 1); }"),
        ("g(*(a.lock()) «+→*» 1);", "{ g(*(a.lock()) * 1); }"),
        ("g(h()[0] «+→*» 1);", "{ g(h()[0] * 1); }"),
        ("g(&h() «+→*» 1);", "{ g(&h() * 1); }"),
        ("g(h().len() «+→*» 1);", "{ g(h().len() * 1); }"),
        ("let b = h().x «+→*» 1;", "h().x * 1"),
        ("g(h().x «+→*» 1);", "{ g(h().x * 1); }"),
        ("g(h() «+→*» a.x);", "h() * a.x"),
        ("g((«-→»1) as u8);", "{ g(( 1) as u8); }"),
        ("g(«-→»a);", " a"),
        ("g([0; 1 «+→*» 2]);", "{ g([0; 1 * 2]); }"),
        ("g::<{ 1 «+→*» 2 }>();", "{ g::<{ 1 * 2 }>(); }"),
        ("g(const { 1 «+→*» 2 });", "{ g(const { 1 * 2 }); }"),
        ("if let A = a && b.c().d «<→>» 1 {}", "b.c().d > 1"),
        ("match a { _ if b.c().d «<→>» 1 => {} }", "b.c().d > 1"),
        ("g(|a| a.b().c «+→*» 1);", "a.b().c * 1"),
        ("g(&[(«-→»1, UP)]);", "&[( 1, UP)]"),
        ("g(&[«-→»1][..]);", "&[ 1][..]"),
        ("g(&[(«-→»1, up)]);", " 1"),
        ("g(if a { 1 } else { 2 } «+→*» 3);", "(if a { 1 } else { 2 } * 3)"),
    ] {
        let (placement, text) = weave(BinaryOperator, &format!("fn f() {{ {body} }}"));
        assert!(placement == Near && text.contains(&format!("_ => {arm}, ")), "{body}: {text}");
    }
    assert_placed(
        Body,
        BinaryOperator,
        &[
            "fn f() { let ref r = g().b[h().c «+→*» 1]; }",
            "fn f() { let ref r = (*g(h().c «+→*» 1)); }",
            "fn f() { let a = g(h().c «+→*» 1).map(|b| b); }",
            "fn f() { const N: u8 = 1 «+→*» 2; g([0; N]); }",
            "fn f() { static N: u8 = 1 «+→*» 2; }",
            "fn f() { enum E { A = 1 «+→*» 2 } }",
            "fn f() { let a: [u8; 1 «+→*» 2] = g(); }",
        ],
    );
    assert_placed(
        Near,
        BinaryOperator,
        &["impl S { fn f() { 1 «+→*» 2; } }", "trait T { fn f() { 1 «+→*» 2; } }"],
    );
}

#[test]
fn an_error_that_spans_one_switch_moves_no_other() {
    let source = Source::new("a.rs".into(), "fn f() { let _ = -1; let _ = &[(-2, b)]; }");
    let minus = |(at, _)| mutant(&source, at..at + 1, "", BinaryOperator);
    let mutants = Vec::from_iter(source.text.match_indices('-').map(minus));
    let mut weaver = Weaver::new(&mutants, &[]);
    let woven = weaver.weave();
    let (_, text) = woven.files().next().unwrap();
    let span = serde_json::json!({
        "file_name": "a.rs", "byte_start": text.find('['), "byte_end": text.find(']'),
        "line_start": 1, "line_end": 1, "column_start": 1, "column_end": 1,
        "is_primary": true, "text": [],
    });
    let error =
        serde_json::json!({"message": "", "level": "error", "spans": [span], "children": []});
    assert!(weaver.blame(&woven, "/".into(), &[serde_json::from_value(error).unwrap()]));
    assert_eq!((weaver.placement(0), weaver.placement(1)), (Near, Body));
}

#[test]
fn a_guard_that_binds_gets_a_body_of_its_own() {
    let placed = |guard: &str| {
        let code = format!("fn f(a: A) {{ match a {{ _ if «{guard}→true» => {{}} }} }}");
        weave(Genre::MatchArmGuard, &code).0
    };
    assert_eq!((placed("a.is_b"), placed("let Some(b) = a.b && b")), (Near, Body));
}

#[test]
fn what_cannot_compile_or_be_copied_is_known_without_a_build() {
    assert_placed(
        Unviable,
        BinaryOperator,
        &["fn f() { if let A = a «&&→||» b {} }", "fn f() { g(a as u8 «>→<» b); }"],
    );
    assert_placed(
        Near,
        BinaryOperator,
        &["fn f() { g(a «&&→||» b); }", "fn f() { g(a «>→<» b); }"],
    );
    assert_placed(Near, MatchArm, &["fn f() { match a { «A => 1,→» _ => 2 }; }"]);
    assert_placed(Rebuild, Statement, &["fn f() { impl T for S {} «g()→()»; }"]);
    assert_placed(Rebuild, Free, &["fn f() { impl T for S {} «g→h»(); }"]);
    assert_placed(Body, FnValue, &["fn f() -> impl Iterator<Item = u8> { «g(|| return 1)→h()» }"]);
    assert_placed(
        Rebuild,
        FnValue,
        &[
            "fn f() -> impl Display { «1→\"\"» }",
            "fn f() -> impl Iterator<Item = u8> + Clone { «g()→h()» }",
            "fn f() -> impl Iterator<Item = impl Display> { «g()→h()» }",
            "fn f() -> impl Iterator<Item = u8> { «return g()→h()» }",
        ],
    );
    assert_placed(
        Rebuild,
        BinaryOperator,
        &[
            "static S: u8 = 1 «+→*» 2;",
            "enum E { A = 1 «+→*» 2 }",
            "struct S([u8; 1 «+→*» 2]);",
            "trait T { const N: u8 = 1 «+→*» 2; }",
        ],
    );
}

#[test]
fn whatever_can_repeat_for_long_counts_steps() {
    let counts = |head: &str, rest: &str| {
        let text = weave(BinaryOperator, &format!("{head} {{ a «+→*» 1; {rest} }}")).1;
        (text.contains("::step(&mut 0)"), text.contains("::lap("))
    };
    assert_eq!(counts("fn f()", "for _ in 0..16 { b += 1; }"), (false, false));
    assert_eq!(counts("pub fn f()", ""), (true, false));
    assert_eq!(counts("pub fn index()", ""), (false, false));
    assert_eq!(counts("fn f()", "f()"), (true, false));
    assert_eq!(counts("fn f()", "m!();"), (true, false));
    assert_eq!(counts("fn f()", "for _ in 0..2 { g(); }"), (true, true));
    for repeat in
        ["for _ in 0..17 {}", "for _ in 0..n {}", "for _ in all {}", "while b {}", "loop {}"]
    {
        assert_eq!(counts("fn f()", repeat), (false, true), "{repeat}");
    }
}
