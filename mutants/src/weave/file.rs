//! Puts the mutants of one file behind switches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::calls::{self, DEFAULT};
use super::copy::{STEP, count_steps, prepare};
use super::inference::has_number;
use super::outline::{Function, Kind, Node, Outline};
use super::splice::{Text, Wrap};
use super::{Label, Placement, Sites, const_fn};
use crate::build::switch::{arm_number, pick};
use crate::source::{Genre, Mutant, Source};

/// A no-op statement that triggers a deprecation warning, which shows that the code was compiled.
const MARKER: &str = "let () = __playproof::BUILT;";

/// Each body of a function that returns an iterator nests its type deeper, and rustc has a limit.
const ITERATOR_BODIES_MAX: usize = 24;

/// A parsed file.
pub struct File {
    pub source: Arc<Source>,
    pub outline: Outline,
    /// The `const` keywords that are dropped, since nothing calls their functions at compile time.
    pub dropped_consts: Vec<Range<usize>>,
}

/// The switches of one file, before they are written.
#[derive(Default)]
pub struct Switches {
    /// For each node that gets a switch, its mutants and their arms.
    arms: BTreeMap<usize, Vec<(usize, String)>>,
    /// For each node that gets a marker, the mutants that are built if it is.
    markers: BTreeMap<usize, Vec<usize>>,
    /// For each function and depth of nesting, the mutants that delete code there.
    deletions: BTreeMap<(usize, usize), Vec<usize>>,
}

impl File {
    fn function(&self, node: usize) -> Option<&Function> {
        match &self.outline.nodes[node].kind {
            Kind::Body(function) => Some(function),
            _ => None,
        }
    }

    fn is_compile_time(&self, node: usize) -> bool {
        let keyword = self.function(node).and_then(|function| function.const_keyword.as_ref());
        matches!(self.outline.nodes[node].kind, Kind::Constant { .. })
            || keyword.is_some_and(|keyword| !self.dropped_consts.contains(keyword))
    }

    /// The nodes around `range` that can hold a switch, from the inside out to a function's body.
    fn hosts(&self, range: &Range<usize>) -> Vec<usize> {
        let mut hosts = Vec::new();
        for node in self.outline.around(range.clone()) {
            if self.is_compile_time(node) {
                hosts.clear();
                continue;
            }
            hosts.push(node);
            if self.function(node).is_some() {
                return hosts;
            }
        }
        Vec::new()
    }

    /// Chooses the mutant's marker, and its switch, no closer to the edit than `placement` allows.
    pub fn place(
        &self,
        index: usize,
        mutant: &Mutant,
        placement: Placement,
        switches: &mut Switches,
    ) -> Placement {
        let nodes = &self.outline.nodes;
        let placement = self.add_switch(index, mutant, placement, switches);
        let is_outer = |node: usize| {
            matches!(nodes[node].kind, Kind::Body(_) | Kind::Constant { is_initialiser: true })
        };
        let is_host = |node: usize| {
            switches.arms.get(&node).is_some_and(|arms| arms.iter().any(|arm| arm.0 == index))
        };
        let around = || self.outline.around(mutant.range.clone());
        let marker = match around().find(|&node| is_outer(node)) {
            // A function's marker serves all its switches, unless it has `cfg`s of its own.
            Some(outer) if self.function(outer).is_some_and(|it| it.has_cfg) => {
                around().find(|&node| is_outer(node) || is_host(node))
            }
            outer => outer,
        };
        if let Some(marker) = marker {
            switches.markers.entry(marker).or_default().push(index);
        }
        placement
    }

    fn add_switch(
        &self,
        index: usize,
        mutant: &Mutant,
        placement: Placement,
        switches: &mut Switches,
    ) -> Placement {
        let nodes = &self.outline.nodes;
        let hosts = self.hosts(&mutant.range);
        let innermost = self.outline.around(mutant.range.clone()).next();
        if mutant.replacement == "||"
            && innermost.is_some_and(|node| matches!(nodes[node].kind, Kind::LetChainAnd))
        {
            // The language has no `||` in a let chain.
            return Placement::Unviable;
        }
        if mutant.genre == Genre::BinaryOperator
            && mutant.replacement.starts_with('<')
            && innermost.is_some_and(|node| !self.parses(mutant, node))
        {
            // After `as Type`, a `<` begins generic arguments.
            return Placement::Unviable;
        }
        let Some((&body, Some(function))) = hosts.last().map(|body| (body, self.function(*body)))
        else {
            return Placement::Rebuild;
        };
        let in_const_fn = function
            .const_keyword
            .as_ref()
            .map(|_| const_fn::placement(mutant, function.owns_parameter));
        let placement = placement.max(in_const_fn.unwrap_or(Placement::Near));
        if placement > Placement::Body {
            return placement;
        }
        let removed = &self.source.text[mutant.range.clone()];
        let guard_binds = hosts.iter().find_map(|&node| match nodes[node].kind {
            Kind::Arm { guard_binds, .. } => Some(guard_binds),
            _ => None,
        }) == Some(true);
        let near = hosts.iter().copied().filter(|_| placement == Placement::Near).find(|&node| {
            match (&nodes[node].kind, mutant.genre) {
                (_, Genre::FnValue | Genre::StructField | Genre::Free) => false,
                (Kind::Arm { .. }, Genre::MatchArm) => nodes[node].range == mutant.range,
                (_, Genre::MatchArm) => false,
                // The match arm needs the variables that the guard binds.
                (_, Genre::MatchArmGuard) if guard_binds => false,
                (Kind::Operation { is_plain }, _) => *is_plain,
                (kind, _) => matches!(kind, Kind::Scope { .. }),
            }
        });
        let is_deletion =
            matches!(mutant.genre, Genre::MatchArm | Genre::MatchArmGuard | Genre::Statement);
        if is_deletion && !function.is_copyable {
            return Placement::Rebuild;
        }
        let is_drop = mutant.genre == Genre::Expression && mutant.replacement.is_empty();
        let loses_a_hint = |&host: &usize| {
            let around = &self.source.text[nodes[host].range.clone()];
            (is_deletion && function.open_locals.are_named_in(removed))
                || (is_drop && (has_number(around) || function.open_locals.are_named_in(around)))
        };
        let near = near.filter(|host| !loses_a_hint(host));
        let (host, placement, arm) = match near {
            Some(host) if mutant.genre == Genre::MatchArm => {
                (host, Placement::Near, Some(String::new()))
            }
            Some(host) => {
                (host, Placement::Near, prepare(&mutant.apply_within(nodes[host].range.clone())))
            }
            None => (body, Placement::Body, self.own_body(mutant, body, function, switches)),
        };
        let Some(arm) = arm else { return Placement::Rebuild };
        switches.arms.entry(host).or_default().push((index, arm));
        if is_deletion && placement == Placement::Near {
            switches.deletions.entry((body, hosts.len())).or_default().push(index);
        }
        placement
    }

    /// The arm that runs a mutated copy of the function's whole body.
    fn own_body(
        &self,
        mutant: &Mutant,
        body: usize,
        function: &Function,
        switches: &Switches,
    ) -> Option<String> {
        let depth = switches.arms.get(&body).map_or(0, Vec::len) + 1;
        let value = match mutant.genre {
            Genre::FnValue => mutant.replacement.clone(),
            _ if function.is_copyable => {
                format!("{{{}\n}}", mutant.apply_within(self.outline.nodes[body].range.clone()))
            }
            _ => return None,
        };
        let value = match &function.item_type {
            Some(item) if depth <= ITERATOR_BODIES_MAX => at_depth(
                depth,
                &format!("__playproof::Items::These(__playproof::items::<{item}, _>({value}))"),
            ),
            _ if function.returns_opaque => return None,
            _ => value,
        };
        match mutant.genre {
            Genre::FnValue => return_value(&value),
            _ => Some(format!("return {}", prepare(&value)?)),
        }
    }

    /// Whether an expression is still one with the edit made.
    fn parses(&self, mutant: &Mutant, node: usize) -> bool {
        let Node { range, kind, .. } = &self.outline.nodes[node];
        let parses = |code: &str| syn::parse_str::<syn::Expr>(code).is_ok();
        !matches!(kind, Kind::Operation { .. })
            || parses(&mutant.apply_within(range.clone()))
            || !parses(&self.source.text[range.clone()])
    }

    /// Whether giving the mutant its own body changes the concrete type behind its function's `impl
    /// Iterator`.
    pub fn changes_a_type(&self, mutant: &Mutant) -> bool {
        let function = self.hosts(&mutant.range).last().and_then(|&body| self.function(body));
        function.is_some_and(|function| function.item_type.is_some())
    }

    /// The text that the wraps go around: the source, without the dropped `const` keywords.
    pub fn base_text(&self) -> String {
        let mut text = self.source.text.clone();
        for keyword in &self.dropped_consts {
            text.replace_range(keyword.clone(), &" ".repeat(keyword.len()));
        }
        text
    }

    /// Writes the switches, and gives each a site.
    pub fn wraps(
        &self,
        mut switches: Switches,
        mutants: &[Mutant],
        sites: &mut Sites,
    ) -> Vec<Wrap<Label>> {
        let starts: BTreeSet<_> =
            switches.arms.keys().map(|&host| self.outline.nodes[host].range.start).collect();
        let has_switch = |range: &Range<usize>| starts.range(range.clone()).next().is_some();
        let repeats = self.outline.repeats.iter();
        let loops = repeats.filter(|repeat| {
            self.runs_at_runtime(&repeat.range)
                && (repeat.whole_loop.is_some() || has_switch(&repeat.range))
        });
        let mut wraps: Vec<_> = loops.flat_map(count_steps).collect();
        let mut inside: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (&host, arms) in &switches.arms {
            let body = self.hosts(&self.outline.nodes[host].range).last().copied();
            inside
                .entry(body.unwrap_or(host))
                .or_default()
                .extend(arms.iter().map(|(mutant, _)| mutant));
        }
        for (index, node) in self.outline.nodes.iter().enumerate() {
            let arms = switches.arms.remove(&index).unwrap_or_default();
            let marked = switches.markers.remove(&index);
            if arms.is_empty() && marked.is_none() && !inside.contains_key(&index) {
                // It has no mutant, but a mutant elsewhere may make it recurse, so its calls count
                // as steps.
                let calls = self.function(index).is_some_and(|it| it.has_calls && it.is_step);
                let is_counted = calls && !self.is_compile_time(index);
                wraps.extend(is_counted.then(|| Wrap::new(node.range.clone(), STEP, "")));
                continue;
            }
            let hosted: Vec<usize> = arms.iter().map(|(mutant, _)| *mutant).collect();
            let pick = pick(sites.add(&hosted));
            let mut marker = Text::new("");
            marked
                .into_iter()
                .for_each(|marked| marker.push_labelled(MARKER, Label::Marker(marked)));
            let mut cases = Text::new("");
            // A statement's arms need not agree on a type.
            let (open, close) = match node.kind {
                Kind::Scope { is_value_unused: true, .. } => ("{ ", "; }, "),
                // Or an arm would end with the first block of `if a { b } else { c } + 1`.
                Kind::Operation { .. } | Kind::Scope { is_block_like: false, .. }
                    if node.starts_with_block =>
                {
                    ("(", "), ")
                }
                _ => ("", ", "),
            };
            for (place, (mutant, arm)) in (1..).zip(&arms) {
                // The last mutant takes the `_` arm. An extra diverging arm would make an
                // uninferred integer type fall back to `()`, and hundreds of such arms keep LLVM
                // busy for minutes.
                match place == arms.len() && !matches!(node.kind, Kind::Body(_)) {
                    true => cases.push(&format!("_ => {open}")),
                    false => cases.push(&format!("{} => {open}", arm_number(*mutant))),
                }
                cases.push_labelled(arm, Label::Arm(*mutant));
                cases.push(close);
            }
            let mut wrap = Wrap {
                label: Some(Label::Around(hosted)),
                ..Wrap::new(node.range.clone(), "", "")
            };
            match node.kind {
                Kind::Body(ref function) => {
                    // Drop `#[inline(always)]`: the woven function is many times larger, and would
                    // bloat every caller.
                    let forced = function.forced_inlining.clone();
                    wraps.extend(forced.map(|always| Wrap::new(always, "/*", "*/")));
                    wrap.before.append(marker);
                    wrap.before.push(if function.is_step && !self.is_compile_time(index) {
                        STEP
                    } else {
                        ""
                    });
                    for (_, deleted) in switches.deletions.range((index, 0)..(index + 1, 0)) {
                        wrap.before.push_labelled(
                            &self.dead_copy(&node.range, function, deleted, mutants),
                            Label::Around(deleted.clone()),
                        );
                    }
                    if !arms.is_empty() {
                        wrap.before.push(&format!("match {pick} {{ "));
                        wrap.before.append(cases);
                        wrap.before.push("_ => {} }");
                    }
                    let item = function.item_type.as_ref().filter(|_| !arms.is_empty());
                    if let Some(item) = item {
                        // No body gives the innermost `Rest` a type.
                        let last =
                            at_depth(arms.len() + 1, &format!("__playproof::empty::<{item}>()"));
                        wrap.before.push(&format!(
                            "if false {{ return {last}; }} __playproof::Items::These("
                        ));
                    }
                    // The inner block keeps the body's own imports from the arms before it.
                    wrap.before.push("{");
                    wrap.after.push(if item.is_some() { "})" } else { "}" });
                    wrap.label = inside.remove(&index).map(Label::Around);
                }
                Kind::Constant { .. } => {
                    wrap.before.push("{ ");
                    wrap.before.append(marker);
                    wrap.after.push(" }");
                }
                Kind::Arm { pattern_end, .. } => {
                    wrap.range.end = pattern_end;
                    wrap.after.push(" if { ");
                    wrap.after.append(marker);
                    wrap.after.push(&format!("{pick} == 0 }}"));
                }
                _ => {
                    let is_bare = matches!(node.kind, Kind::Scope { is_block_like: true, .. });
                    wrap.before.push(if is_bare { "match { " } else { "(match { " });
                    wrap.before.append(marker);
                    // The original comes first, so that its types are inferred as they always were.
                    wrap.before.push(&format!("{pick} }} {{ 0 => {open}"));
                    wrap.after.push(close);
                    wrap.after.append(cases);
                    wrap.after.push(if is_bare { "}" } else { "})" });
                }
            }
            wraps.push(wrap);
        }
        wraps
    }

    pub fn runs_at_runtime(&self, range: &Range<usize>) -> bool {
        let innermost = self
            .outline
            .around(range.clone())
            .find(|&node| self.is_compile_time(node) || self.function(node).is_some());
        innermost.is_some_and(|node| !self.is_compile_time(node))
    }

    /// A copy of the body, never run, with all these deletions made. Behind a switch, deleted code
    /// still tells the compiler about types; this shows that the body compiles without it.
    fn dead_copy(
        &self,
        body: &Range<usize>,
        function: &Function,
        deleted: &[usize],
        mutants: &[Mutant],
    ) -> String {
        let mut edits: Vec<_> = deleted.iter().map(|&index| &mutants[index]).collect();
        edits.sort_by_key(|mutant| mutant.range.start);
        let (mut copy, mut copied) = (String::from("{"), body.start);
        for mutant in edits {
            if mutant.range.start >= copied {
                copy += &mutant.apply_within(copied..mutant.range.end);
                copied = mutant.range.end;
            }
        }
        let copy = prepare(&format!("{copy}{}\n}}", &self.source.text[copied..body.end]));
        let copy = copy.as_deref().unwrap_or("compile_error!(\"\")");
        match function.returns_opaque {
            true => format!("if false {{ let _ = {copy}; loop {{}} }}"),
            false => format!("if false {{ return {copy}; }}"),
        }
    }
}

fn at_depth(depth: usize, items: &str) -> String {
    "__playproof::Items::Rest(".repeat(depth) + items + &")".repeat(depth)
}

/// The arm that returns `value`, with a probe in place of each `Default::default()`.
fn return_value(value: &str) -> Option<String> {
    let value = prepare(value)?;
    let calls = calls::all_in(&syn::parse_str(&value).ok()?);
    let defaults = Vec::from_iter(calls.into_iter().filter(|call| call.name == DEFAULT));
    if defaults.is_empty() {
        return Some(format!("return {value}"));
    }
    let with = |method: &str| {
        let mut probed = value.clone();
        for (probe, call) in defaults.iter().enumerate().rev() {
            probed.replace_range(call.range.clone(), &format!("__probe{probe}.{method}()"));
        }
        probed
    };
    let probes = (0..defaults.len())
        .map(|probe| format!("let __probe{probe} = __playproof::Probe::unknown(); "));
    let probes: String = probes.collect();
    Some(format!("{{ {probes}if false {{ return {}; }} return {} }}", with("hint"), with("make")))
}

impl Switches {
    /// The mutants whose marker will be written.
    pub fn marked(&self) -> impl Iterator<Item = usize> {
        self.markers.values().flatten().copied()
    }
}
