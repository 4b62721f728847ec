//! Weaves the mutants of constants and `const fn`s, which would otherwise each cost a rebuild.
//!
//! A `const fn` that nothing calls at compile time loses its keyword. A constant that is only read
//! at run time gets *companion* items: one constant for its value under each mutant, and a `get`
//! function that picks among them. The compiler still computes those values, so an overflow still
//! fails to build. A static that is a table of data counts as a constant.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use cargo_metadata::camino::Utf8PathBuf;

use super::copy::{STEP, one_line};
use super::file::File;
use super::macros::Macros;
use super::splice::{Text, Wrap, splice};
use super::table::Table;
use super::usage::{Constant, Context, Definition, Form, Mention, Usage};
use super::{Label, Placement, Sites};
use crate::build::switch::{arm_number, pick};
use crate::source::{Mutant, Source};

const PRIMITIVES: [&str; 15] = [
    "char", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "u128", "u16", "u32", "u64",
    "u8", "usize",
];

/// A file, and a definition or a mention in it.
type Place = (usize, usize);

#[derive(Default)]
pub struct Constants {
    sources: Vec<(Arc<Source>, Usage)>,
    definitions: HashMap<String, Vec<Place>>,
    mentions: HashMap<String, Vec<Place>>,
    /// For each mutant that can be woven here, what it does.
    changes: BTreeMap<usize, Change>,
}

struct Change {
    /// The constant that holds the mutant.
    place: Place,
    /// The constant's mutated value, on one line.
    value: String,
    /// All the constants whose values may change with it.
    names: BTreeSet<String>,
}

impl Constants {
    /// Drops the `const` keywords that can go, and adds to `files` those that read a constant.
    pub fn plan(
        mutants: &[Mutant],
        sources: &[Arc<Source>],
        files: &mut BTreeMap<Utf8PathBuf, File>,
    ) -> Constants {
        let mut constants = Constants::default();
        let is_stuck = |mutant: &Mutant| {
            files.get(&mutant.source.path).is_some_and(|file| !file.runs_at_runtime(&mutant.range))
        };
        let stuck: Vec<usize> =
            (0..mutants.len()).filter(|&index| is_stuck(&mutants[index])).collect();
        if stuck.is_empty() {
            return constants;
        }
        let macros = Arc::new(Macros::defined_in(sources.iter().map(|source| &*source.text)));
        sources.iter().for_each(|source| constants.add(source, &macros));
        let needed = constants.needed_at_compile_time();
        for (index, (source, usage)) in constants.sources.iter().enumerate() {
            let functions = usage
                .definitions
                .iter()
                .enumerate()
                .filter(|(at, _)| !needed.contains(&(index, *at)));
            let keywords = functions.filter_map(|(_, definition)| match &definition.form {
                Form::Function { keyword } => Some(keyword.clone()),
                Form::Constant(_) => None,
            });
            let keywords: Vec<_> = keywords.collect();
            // A function that lost its keyword may call others, in files that have no mutants.
            if !keywords.is_empty() {
                add_file(files, source)
                    .into_iter()
                    .for_each(|file| file.dropped_consts.clone_from(&keywords));
            }
        }
        let mut held: BTreeMap<Place, Vec<usize>> = BTreeMap::new();
        for index in stuck {
            let Some(place) = constants.holding(&mutants[index]) else { continue };
            held.entry(place).or_default().push(index);
        }
        for (place, indices) in held {
            let Some(names) = constants.changed_with(place, &needed) else {
                continue;
            };
            for name in &names {
                for &(file, _) in constants
                    .named(&constants.mentions, name)
                    .iter()
                    .chain(&constants.definitions[name])
                {
                    add_file(files, &constants.sources[file].0);
                }
            }
            let parses = |value: &String| syn::parse_str::<syn::Expr>(value).is_ok();
            let table = constants.patched_table(place);
            let changes = Vec::from_iter(indices.into_iter().filter_map(|index| {
                let value = constants.own_value(place, table, &mutants[index]).filter(parses)?;
                Some((index, Change { place, value, names: names.clone() }))
            }));
            constants.changes.extend(changes);
        }
        constants
    }

    fn add(&mut self, source: &Arc<Source>, macros: &Arc<Macros>) {
        let is_markdown = source.path.extension() == Some("md");
        let mut usage = match is_markdown {
            true => Usage::default(),
            false => syn::parse_str(&source.text)
                .map_or_else(|_| Usage::of_unparsed(&source.text), |file| Usage::of(&file, macros)),
        };
        usage.add_examples(&source.text, is_markdown);
        let file = self.sources.len();
        for (index, definition) in usage.definitions.iter().enumerate() {
            self.definitions.entry(definition.name.clone()).or_default().push((file, index));
        }
        for (index, mention) in usage.mentions.iter().enumerate() {
            self.mentions.entry(mention.name.clone()).or_default().push((file, index));
        }
        self.sources.push((Arc::clone(source), usage));
    }

    fn definition(&self, (file, index): Place) -> &Definition {
        &self.sources[file].1.definitions[index]
    }

    fn mention(&self, (file, index): Place) -> &Mention {
        &self.sources[file].1.mentions[index]
    }

    fn named<'a>(&self, places: &'a HashMap<String, Vec<Place>>, name: &str) -> &'a [Place] {
        places.get(name).map_or(&[], Vec::as_slice)
    }

    fn may_mean(&self, mention: &Mention, definition: &Definition) -> bool {
        let is_type = |name: &&String| {
            name.starts_with(char::is_uppercase) || PRIMITIVES.contains(&name.as_str())
        };
        match (&definition.owner, mention.qualifier.as_ref().filter(is_type)) {
            (Some(owner), Some(named)) => {
                named == owner
                    || self.sources.iter().any(|(_, usage)| usage.aliases.contains(named))
            }
            (Some(_), None) => true,
            (None, named) => named.is_none() && !mention.is_method,
        }
    }

    /// The mentions that may mean one of our definitions of this name.
    fn mentions_of(&self, name: &str) -> impl Iterator<Item = Place> {
        let definitions = self.named(&self.definitions, name);
        let is_ours = move |&at: &Place| {
            definitions.iter().any(|&place| self.may_mean(self.mention(at), self.definition(place)))
        };
        self.named(&self.mentions, name).iter().copied().filter(is_ours)
    }

    /// Whether the constants of this name are arrays, which code borrows for `'static`.
    fn is_table(&self, name: &str) -> bool {
        self.definitions[name].iter().all(|&place| {
            self.constant(place).is_some_and(|constant| constant.type_name.starts_with('['))
        })
    }

    fn constant(&self, place: Place) -> Option<&Constant> {
        match &self.definition(place).form {
            Form::Constant(constant) => Some(constant),
            Form::Function { .. } => None,
        }
    }

    fn patched_table(&self, place: Place) -> Option<&Table> {
        let text = &self.sources[place.0].0.text;
        self.constant(place)?.table.as_ref().filter(|table| table.is_patched(text))
    }

    /// The prefix of the names of a constant's companion items.
    fn prefix(&self, place: Place) -> String {
        let Definition { name, owner, .. } = self.definition(place);
        if owner.is_some() { format!("{name}__") } else { String::new() }
    }

    fn own_value(&self, place: Place, table: Option<&Table>, mutant: &Mutant) -> Option<String> {
        let array = format!("Self::{}ARRAY", self.prefix(place));
        let patched = table.and_then(|table| table.patched(&array, mutant));
        patched.or_else(|| one_line(&mutant.apply_within(self.constant(place)?.value.clone())))
    }

    /// The `const fn`s that may be called at compile time. A wrong guess fails the build, and then
    /// they all get their keywords back.
    fn needed_at_compile_time(&self) -> BTreeSet<Place> {
        let mut needed = BTreeSet::new();
        let functions: Vec<Place> = self
            .definitions
            .values()
            .flatten()
            .copied()
            .filter(|&place| self.constant(place).is_none())
            .collect();
        loop {
            let is_needed = |place: &&Place| {
                let function = self.definition(**place);
                self.mentions_of(&function.name).any(|at| {
                    let mention = self.mention(at);
                    self.may_mean(mention, function)
                        && match mention.context {
                            Context::Runtime => false,
                            Context::Definition(caller) => {
                                self.constant((at.0, caller)).is_some()
                                    || needed.contains(&(at.0, caller))
                            }
                            Context::Other | Context::Renamed => true,
                        }
                })
            };
            let found: Vec<Place> = functions
                .iter()
                .filter(|place| !needed.contains(*place))
                .filter(is_needed)
                .copied()
                .collect();
            if found.is_empty() {
                return needed;
            }
            needed.extend(found);
        }
    }

    /// The constant whose value contains the mutant.
    fn holding(&self, mutant: &Mutant) -> Option<Place> {
        let file = self.sources.iter().position(|(source, _)| source.path == mutant.source.path)?;
        let places = (0..self.sources[file].1.definitions.len()).map(|index| (file, index));
        let holds = |constant: &Constant| {
            constant.value.start <= mutant.range.start && mutant.range.end <= constant.value.end
        };
        places.rev().find(|&place| self.constant(place).is_some_and(holds))
    }

    /// The names of a constant and of those computed from it, if all are only ever read at run time.
    fn changed_with(&self, start: Place, needed: &BTreeSet<Place>) -> Option<BTreeSet<String>> {
        let is_table = self.constant(start)?.table.is_some();
        let (mut names, mut queue) = (BTreeSet::new(), vec![self.definition(start).name.clone()]);
        while let Some(name) = queue.pop() {
            if !names.insert(name.clone()) {
                continue;
            }
            let definitions = &self.definitions[&name];
            let is_associated = |&place: &Place| self.definition(place).owner.is_some();
            let is_uniform = definitions.iter().all(|place| {
                self.constant(*place).is_some()
                    && is_associated(place) == is_associated(&definitions[0])
            });
            if !is_uniform || !name.starts_with(char::is_uppercase) || self.may_loop(definitions) {
                return None;
            }
            for at in self.mentions_of(&name) {
                match self.mention(at).context {
                    // A static may point at itself, and its copy would point at the original.
                    Context::Definition(user) if is_table && (at.0, user) == start => return None,
                    Context::Definition(user) if self.constant((at.0, user)).is_some() => {
                        queue.push(self.definition((at.0, user)).name.clone());
                    }
                    Context::Definition(user) if !needed.contains(&(at.0, user)) => {}
                    Context::Runtime => {}
                    _ => return None,
                }
            }
        }
        Some(names)
    }

    /// Whether computing these runs a loop, which a mutant could keep the compiler in for ever.
    fn may_loop(&self, definitions: &[Place]) -> bool {
        let (mut seen, mut queue) = (BTreeSet::new(), definitions.to_vec());
        while let Some(place) = queue.pop() {
            if seen.insert(place) {
                let mentions = self.sources[place.0]
                    .1
                    .mentions
                    .iter()
                    .filter(|mention| mention.context == Context::Definition(place.1));
                let named =
                    mentions.flat_map(|mention| self.named(&self.definitions, &mention.name));
                queue.extend(named.filter(|&&callee| self.constant(callee).is_none()));
            }
        }
        seen.into_iter().any(|place| self.definition(place).has_loop)
    }

    /// What to append to a constant's name to refer to one of its companion items. For a free
    /// constant they belong to a type of the same name, so every import of the constant imports
    /// them too.
    fn companion(&self, name: &str, function: &str) -> String {
        let is_associated = self.definition(self.definitions[name][0]).owner.is_some();
        format!("{}{function}", if is_associated { "__" } else { "::" })
    }

    /// The companion items and the reads redirected to them, for the mutants that are still `Near`.
    pub fn wraps(
        &self,
        placements: &[Placement],
        sites: &mut Sites,
    ) -> BTreeMap<Utf8PathBuf, Vec<Wrap<Label>>> {
        let mut held: BTreeMap<Place, Vec<usize>> = BTreeMap::new();
        let mut changed_by: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (&index, Change { place, names, .. }) in
            self.changes.iter().filter(|(index, _)| placements[**index] == Placement::Near)
        {
            held.entry(*place).or_default().push(index);
            names.iter().for_each(|name| changed_by.entry(name).or_default().push(index));
        }
        held.values().for_each(|own| _ = sites.add(own));
        let mut wraps: BTreeMap<Utf8PathBuf, Vec<Wrap<Label>>> = BTreeMap::new();
        let mut add = |file: usize, wrap: Wrap<Label>, changers: &[usize]| {
            let wrap = Wrap { label: Some(Label::Around(changers.to_vec())), ..wrap };
            wraps.entry(self.sources[file].0.path.clone()).or_default().push(wrap);
        };
        for (name, changers) in &changed_by {
            for at in self.mentions_of(name) {
                let mention = self.mention(at);
                if !matches!(mention.context, Context::Definition(user) if self.constant((at.0, user)).is_some())
                {
                    let (before, after) =
                        if self.is_table(name) { ("(*", "get())") } else { ("", "get()") };
                    add(
                        at.0,
                        Wrap::new(
                            mention.path_start..mention.range.end,
                            before,
                            self.companion(name, after),
                        ),
                        changers,
                    );
                }
            }
            for &place in &self.definitions[*name] {
                let Some(constant) = self.constant(place) else { continue };
                let after = self.companions(place, constant, &changed_by, sites);
                add(place.0, Wrap { after, ..Wrap::new(constant.item.clone(), "", "") }, changers);
            }
        }
        wraps
    }

    /// A constant's value under its own mutant, or under that of a constant which it reads.
    fn value_under(
        &self,
        mutant: usize,
        place: Place,
        constant: &Constant,
        changed_by: &BTreeMap<&str, Vec<usize>>,
    ) -> String {
        let ((source, usage), value) = (&self.sources[place.0], &constant.value);
        if self.changes[&mutant].place == place {
            return self.changes[&mutant].value.clone();
        }
        let reads = usage.mentions.iter().filter(|read| {
            read.context == Context::Definition(place.1)
                && changed_by
                    .get(read.name.as_str())
                    .is_some_and(|changers| changers.contains(&mutant))
                && self.definitions[&read.name]
                    .iter()
                    .any(|&place| self.may_mean(read, self.definition(place)))
        });
        let reads = reads.map(|read| {
            let companion = self.companion(&read.name, &format!("UNDER_{}", arm_number(mutant)));
            Wrap::<()>::new(
                read.range.start - value.start..read.range.end - value.start,
                "",
                companion,
            )
        });
        one_line(splice(&source.text[value.clone()], reads.collect()).as_str()).unwrap_or_default()
    }

    fn companions(
        &self,
        place: Place,
        constant: &Constant,
        changed_by: &BTreeMap<&str, Vec<usize>>,
        sites: &Sites,
    ) -> Text<Label> {
        let Definition { name, owner, .. } = self.definition(place);
        let Constant { cfg, visibility, type_name, is_generic, .. } = constant;
        let type_name = with_lifetimes(type_name);
        let changers = &changed_by[name.as_str()];
        let prefix = self.prefix(place);
        let own_name = if owner.is_some() { format!("Self::{name}") } else { name.clone() };
        let mut text = Text::new(match owner {
            Some(_) => String::new(),
            None => format!(" {cfg} {visibility} enum {name} {{}} {cfg} impl {name} {{"),
        });
        let (borrowed, borrow) = if self.is_table(name) { ("&'static ", "&") } else { ("", "") };
        let switches: BTreeSet<_> =
            changers.iter().filter_map(|&mutant| sites.of_mutant[mutant]).collect();
        let picks = Vec::from_iter(switches.into_iter().map(pick));
        text.push(&format!(
            " {cfg} pub fn {prefix}get() -> {borrowed}{type_name} {{ {STEP} match {} {{ ",
            picks.join(" | ")
        ));
        for number in changers.iter().map(|&mutant| arm_number(mutant)) {
            text.push(&format!("{number} => {borrow}Self::{prefix}UNDER_{number}, "));
        }
        text.push(&format!("_ => {borrow}{own_name} }} }}"));
        if let Some(Table { array_type, array, .. }) = self.patched_table(place) {
            let array = one_line(&self.sources[place.0].0.text[array.clone()]).unwrap_or_default();
            let array_type = with_lifetimes(array_type);
            text.push(&format!(" {cfg} const {prefix}ARRAY: {array_type} = {array};"));
        }
        // An associated constant is computed only where it is used, but `get` uses it regardless.
        let is_exact = owner.is_none() || *is_generic;
        for &mutant in changers {
            let (number, value) =
                (arm_number(mutant), self.value_under(mutant, place, constant, changed_by));
            let item = format!(" {cfg} pub const {prefix}UNDER_{number}: {type_name} = {value};");
            text.push_labelled(
                &item,
                if is_exact { Label::Value(mutant) } else { Label::Around(vec![mutant]) },
            );
        }
        text.push(if owner.is_some() { "" } else { " }" });
        text
    }
}

/// A type as a function may return it: a constant's references are `'static` without saying so.
fn with_lifetimes(type_name: &str) -> String {
    type_name.replace("& ", "&'static ").replace("'static '", "'")
}

fn add_file<'a>(
    files: &'a mut BTreeMap<Utf8PathBuf, File>,
    source: &Arc<Source>,
) -> Option<&'a mut File> {
    if !files.contains_key(&source.path) {
        files.insert(source.path.clone(), File::parse(source)?);
    }
    files.get_mut(&source.path)
}
