//! The game operators: mistakes that games suffer and cargo-mutants cannot make.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Stmt};

use super::skips;
use crate::source::{Genre, Mutant, Source, range_of};

/// Functions that are easily mistaken for each other.
const LOOKALIKES: [&[&str]; 2] = [&["min", "max"], &["floor", "ceil", "round"]];

/// Functions that return their first argument, corrected.
const CORRECTIONS: [&str; 2] = ["abs", "clamp"];

/// Words that suggest a variable holds a frame's duration.
const TIME_WORDS: [&str; 6] = ["delta", "dt", "elapsed", "seconds", "secs", "time"];

/// An array with more elements is a table of data, whose every number is not worth a mutant.
const TABLE_ELEMENTS_MAX: usize = 16;

/// How much of the source a mutant's name quotes.
const QUOTE_CHARACTERS_MAX: usize = 60;

pub fn mutants(source: &Arc<Source>, package: &str, skipped_calls: &[&str]) -> Result<Vec<Mutant>> {
    let file =
        syn::parse_str(&source.text).with_context(|| format!("cannot parse {}", source.path))?;
    let mut finder = Finder {
        source,
        package,
        skipped_calls,
        names: Vec::new(),
        place: None,
        found: Vec::new(),
    };
    finder.visit_file(&file);
    finder.found.sort_by_key(|mutant| mutant.range.start);
    Ok(finder.found)
}

struct Finder<'a> {
    source: &'a Arc<Source>,
    package: &'a str,
    skipped_calls: &'a [&'a str],
    /// The modules, types and functions around the current place.
    names: Vec<String>,
    /// The function or constant that is being visited.
    place: Option<String>,
    found: Vec<Mutant>,
}

impl Finder<'_> {
    fn add(&mut self, range: Range<usize>, replacement: &str, genre: Genre, description: &str) {
        let Some(place) = &self.place else { return };
        let (line, column) = self.source.line_and_column(range.start);
        self.found.push(Mutant {
            name: format!("{}:{line}:{column}: {description} in {place}", self.source.name()),
            package: self.package.to_owned(),
            source: Arc::clone(self.source),
            range,
            replacement: replacement.to_owned(),
            genre,
            runs_every_test: false,
        });
    }

    fn replace(&mut self, range: Range<usize>, replacement: &str, genre: Genre) {
        self.add(
            range.clone(),
            replacement,
            genre,
            &format!("replace {} with {replacement}", self.quote(range)),
        );
    }

    fn quote(&self, range: Range<usize>) -> String {
        let words =
            Vec::from_iter(self.source.text[range].split_whitespace()).join(" ").replace(" .", ".");
        match words.char_indices().nth(QUOTE_CHARACTERS_MAX) {
            Some((cut, _)) => format!("{}...", &words[..cut]),
            None => words,
        }
    }

    fn named(&mut self, name: String, is_place: bool, visit: impl FnOnce(&mut Self)) {
        self.names.push(name);
        let outer = std::mem::replace(&mut self.place, is_place.then(|| self.names.join("::")));
        visit(self);
        self.place = outer;
        self.names.pop();
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
        is_method: bool,
    ) {
        if !skips::by_attributes(attributes) && !skips::by_signature(signature, is_method) {
            self.named(signature.ident.to_string(), true, |this| match &body.stmts[..] {
                // cargo-mutants already deletes a function's only statement.
                [Stmt::Expr(only, _)] => this.visit_expr(only),
                _ => this.visit_block(body),
            });
        }
    }

    fn constant(&mut self, attributes: &[syn::Attribute], name: &syn::Ident, value: &Expr) {
        if !skips::by_attributes(attributes) && name != "_" {
            self.named(name.to_string(), true, |this| this.visit_expr(value));
        }
    }

    fn delete(&mut self, expression: &Expr, is_value_unused: bool) {
        let is_deletable = match expression {
            Expr::Assign(assignment) => !skips::by_attributes(&assignment.attrs),
            Expr::Binary(binary) => {
                is_assignment(binary.op) && !skips::by_attributes(&binary.attrs)
            }
            Expr::Call(_) | Expr::MethodCall(_) => {
                is_value_unused && self.called(expression).is_some()
            }
            _ => false,
        };
        if is_deletable {
            let range = range_of(expression);
            self.add(
                range.clone(),
                "()",
                Genre::Statement,
                &format!("delete statement {}", self.quote(range)),
            );
        }
    }

    /// The name that a call ends in, if it has one and is not to be skipped.
    fn called<'e>(&self, call: &'e Expr) -> Option<&'e syn::Ident> {
        let (attributes, name) = match call {
            Expr::MethodCall(call) => (&call.attrs, &call.method),
            Expr::Call(syn::ExprCall { attrs, func, .. }) => match &**func {
                Expr::Path(path) => (attrs, &path.path.segments.last()?.ident),
                _ => return None,
            },
            _ => return None,
        };
        (!skips::by_attributes(attributes)
            && !self.skipped_calls.iter().any(|skipped| name == skipped))
        .then_some(name)
    }

    fn call(&mut self, call: &Expr, name: &syn::Ident) {
        let family =
            LOOKALIKES.into_iter().find(|family| family.iter().any(|member| name == member));
        for other in family.into_iter().flatten().filter(|other| name != *other) {
            self.replace(name.span().byte_range(), other, Genre::Expression);
        }
        if CORRECTIONS.iter().any(|correction| name == correction) {
            let (whole, description) = (range_of(call), format!("drop {name}"));
            match call {
                Expr::MethodCall(call) => self.add(
                    call.dot_token.span.byte_range().start..whole.end,
                    "",
                    Genre::Expression,
                    &description,
                ),
                Expr::Call(call) if !call.args.is_empty() => {
                    let first = format!("({})", &self.source.text[range_of(&call.args[0])]);
                    self.add(whole, &first, Genre::Expression, &description);
                }
                _ => {}
            }
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) {
        let operator = binary.op.span().byte_range();
        match binary.op {
            // After a cast, `<` would open a list of generic arguments.
            BinOp::Le(_) if !matches!(*binary.left, Expr::Cast(_)) => {
                self.replace(operator, "<", Genre::BinaryOperator)
            }
            BinOp::Ge(_) => self.replace(operator, ">", Genre::BinaryOperator),
            BinOp::Mul(_) => {
                let (left, right) = (range_of(&binary.left), range_of(&binary.right));
                if !matches!(*binary.left, Expr::Binary(_)) && self.is_time(left.clone()) {
                    self.add(
                        left.start..right.start,
                        "",
                        Genre::Expression,
                        &format!("drop factor {}", self.quote(left)),
                    );
                }
                if !matches!(*binary.right, Expr::Lit(_)) {
                    self.add(
                        operator.start..right.end,
                        "",
                        Genre::Expression,
                        &format!("drop factor {}", self.quote(right)),
                    );
                }
            }
            _ => {}
        }
    }

    fn is_time(&self, range: Range<usize>) -> bool {
        self.source.text[range]
            .to_lowercase()
            .split(|letter: char| !letter.is_alphabetic())
            .any(|word| TIME_WORDS.contains(&word))
    }

    fn nudge(&mut self, literal: &Lit) {
        let nudged = match literal {
            Lit::Int(number) if !number.suffix().starts_with('f') => number
                .base10_parse::<u128>()
                .ok()
                .and_then(|value| value.checked_add(1))
                .map(|value| format!("{value}{}", number.suffix())),
            Lit::Int(number) => nudge_float(number.base10_digits(), number.suffix()),
            Lit::Float(number) => nudge_float(number.base10_digits(), number.suffix()),
            _ => None,
        };
        nudged.iter().for_each(|nudged| {
            self.replace(literal.span().byte_range(), nudged, Genre::Expression)
        });
    }
}

/// Adds one, or doubles the number where adding one would be far too large or too small a change.
fn nudge_float(digits: &str, suffix: &str) -> Option<String> {
    let value: f64 = digits.parse().ok()?;
    let nudged = if value == 0.0 || (1.0..1e6).contains(&value) {
        ((value + 1.0) * 1e9).round() / 1e9
    } else {
        value * 2.0
    };
    nudged.is_finite().then(|| format!("{nudged:?}{suffix}"))
}

fn is_assignment(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

/// Finds a `break` or `continue` of the loop whose body it visits.
struct Jumps(bool);

impl Visit<'_> for Jumps {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Break(_) | Expr::Continue(_) => self.0 = true,
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) => {}
            _ => visit::visit_expr(self, expression),
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_file(&mut self, file: &syn::File) {
        if !skips::by_attributes(&file.attrs) {
            visit::visit_file(self, file);
        }
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Fn(function) => {
                self.function(&function.attrs, &function.sig, &function.block, false)
            }
            syn::Item::Const(constant) => {
                self.constant(&constant.attrs, &constant.ident, &constant.expr)
            }
            syn::Item::Mod(module) if !skips::by_attributes(&module.attrs) => {
                self.named(module.ident.to_string(), false, |this| {
                    visit::visit_item_mod(this, module)
                });
            }
            syn::Item::Trait(item) if !skips::by_attributes(&item.attrs) => {
                self.named(item.ident.to_string(), false, |this| {
                    visit::visit_item_trait(this, item)
                });
            }
            syn::Item::Impl(block) if !skips::by_attributes(&block.attrs) => {
                let type_name = self.quote(block.self_ty.span().byte_range());
                let name = match &block.trait_ {
                    Some((path, _)) if skips::ends_with(path, "Default") => return,
                    Some((path, _)) => {
                        format!("<impl {} for {type_name}>", self.quote(path.span().byte_range()))
                    }
                    None => type_name,
                };
                self.named(name, false, |this| visit::visit_item_impl(this, block));
            }
            _ => {}
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.attrs, &function.sig, &function.block, true);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function
            .default
            .iter()
            .for_each(|body| self.function(&function.attrs, &function.sig, body, true));
    }

    fn visit_impl_item_const(&mut self, constant: &syn::ImplItemConst) {
        self.constant(&constant.attrs, &constant.ident, &constant.expr);
    }

    // A number in one of these is a part of a type or a pattern, not a value.
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, pattern: &syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.visit_expr(&guarded.guard);
        }
    }

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(expression, semicolon) = statement {
            self.delete(expression, semicolon.is_some());
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::MethodCall(_) | Expr::Call(_) => match self.called(expression) {
                Some(name) => self.call(expression, name),
                None => return,
            },
            Expr::Binary(syn::ExprBinary { attrs, .. })
            | Expr::Match(syn::ExprMatch { attrs, .. })
            | Expr::Struct(syn::ExprStruct { attrs, .. })
            | Expr::Unary(syn::ExprUnary { attrs, .. })
                if skips::by_attributes(attrs) =>
            {
                return;
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Lit(literal) => self.nudge(&literal.lit),
            Expr::Array(array) if array.elems.len() > TABLE_ELEMENTS_MAX => return,
            Expr::Repeat(array) => return self.visit_expr(&array.expr),
            Expr::Match(choice) => {
                // Where one arm is an assignment, no arm has a value.
                let is_assigning = |arm: &syn::Arm| {
                    matches!(&*arm.body, Expr::Assign(_))
                        || matches!(&*arm.body, Expr::Binary(binary) if is_assignment(binary.op))
                };
                let is_value_unused = choice.arms.iter().any(is_assigning);
                choice.arms.iter().for_each(|arm| self.delete(&arm.body, is_value_unused));
            }
            Expr::While(repeat) if repeat.label.is_none() => {
                let mut jumps = Jumps(false);
                jumps.visit_block(&repeat.body);
                if !jumps.0 {
                    self.replace(repeat.while_token.span.byte_range(), "if", Genre::Expression);
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutated(code: &str) -> Vec<(String, String)> {
        let found = mutants(&Source::new("a.rs".into(), code), "p", &["with_capacity"]).unwrap();
        found.iter().map(|mutant| (mutant.description().to_owned(), mutant.apply())).collect()
    }

    #[track_caller]
    fn assert_gives(body: &str, expected: &[(&str, &str)]) {
        let expected: Vec<_> = expected
            .iter()
            .map(|(name, body)| (format!("{name} in f"), format!("fn f() {{ {body} }}")))
            .collect();
        assert_eq!(mutated(&format!("fn f() {{ {body} }}")), expected);
    }

    #[test]
    fn each_operator_makes_its_mistake() {
        assert_gives("a.min(b)", &[("replace min with max", "a.max(b)")]);
        assert_gives(
            "f64::ceil(a)",
            &[
                ("replace ceil with floor", "f64::floor(a)"),
                ("replace ceil with round", "f64::round(a)"),
            ],
        );
        assert_gives("a.clamp(b, c)", &[("drop clamp", "a")]);
        assert_gives("-i8::abs(a - b)", &[("drop abs", "-(a - b)")]);
        assert_gives(
            "a = b; c(); d",
            &[("delete statement a = b", "(); c(); d"), ("delete statement c()", "a = b; (); d")],
        );
        assert_gives("a <= b", &[("replace <= with <", "a < b")]);
        assert_gives("x + v * dt", &[("drop factor dt", "x + v ")]);
        assert_gives("dt * v", &[("drop factor dt", "v"), ("drop factor v", "dt ")]);
        assert_gives(
            "(0x0f, 0.25, 5.2f32)",
            &[
                ("replace 0x0f with 16", "(16, 0.25, 5.2f32)"),
                ("replace 0.25 with 0.5", "(0x0f, 0.5, 5.2f32)"),
                ("replace 5.2f32 with 6.2f32", "(0x0f, 0.25, 6.2f32)"),
            ],
        );
        assert_gives("while a { b }", &[("replace while with if", "if a { b }")]);
    }

    #[test]
    fn what_cargo_mutants_skips_is_skipped() {
        let skipped = "#[cfg(test)] mod t { fn f() -> u8 { 1 } }
            #[cfg_attr(test, mutants::skip)] fn f() -> u8 { 1 }
            #[mutants::skip] impl A { fn f() -> u8 { 1 } }
            impl A { fn new() -> A { A(1) } unsafe fn f() -> u8 { 1 } }
            impl Default for A { fn default() -> A { A(1) } }
            fn f(a: [u8; 2]) -> Vec<u8> { match a.0 { 1 => Vec::with_capacity(8), _ => while a { break } } }";
        assert_eq!(mutated(skipped), []);
    }

    fn names(code: &str) -> Vec<String> {
        mutated(code).into_iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn every_kind_of_function_and_constant_is_mutated_and_named() {
        let code = "#[inline] fn new() -> u8 { 1 }
            #[cfg(unix)] mod m { const N: f32 = 2f32; const _: u8 = 1; }
            #[cfg_attr(test, inline)] trait T { fn f() -> u8 { 3 } }
            #[mutants::skip] trait U { fn f() -> u8 { 1 } }
            impl A { const N: u8 = 4; #[mutants::skip] const M: u8 = 1; }
            impl T for A { fn f() -> u8 { 5 } }";
        let expected = [
            "replace 1 with 2 in new",
            "replace 2f32 with 3.0f32 in m::N",
            "replace 3 with 4 in T::f",
            "replace 4 with 5 in A::N",
            "replace 5 with 6 in <impl T for A>::f",
        ];
        assert_eq!(names(code), expected);
    }

    #[test]
    fn what_would_not_compile_or_is_data_is_left_alone() {
        let of = |body: &str| names(&format!("fn f() -> A {{ {body} }}"));
        let table = |length| format!("[{}]", "1,".repeat(length));
        assert_eq!(of(&table(TABLE_ELEMENTS_MAX)).len(), TABLE_ELEMENTS_MAX);
        let skipped = "(#[mutants::skip] A { a: 1 })";
        for body in [&table(17), "[a; 3]", "a as u8 <= b", "'a: while a {}", "abs()", skipped] {
            assert_eq!(of(body), [""; 0], "{body}");
        }
        assert_eq!(of("while a { loop { break } }"), ["replace while with if in f"]);
        assert_eq!(
            of("a += b; a + b; a >= b"),
            ["delete statement a += b in f", "replace >= with > in f"]
        );
        assert_eq!(of("match a { A => b += c, _ => d() }").len(), 2);
        assert_eq!(of("match a { A => b + c, _ => d() }"), [""; 0]);
    }
}
