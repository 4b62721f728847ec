//! What the user's arguments, features and `cfg` leave out of a run on purpose.

use std::collections::BTreeSet;
use std::env::consts;
use std::fs;

use cargo_metadata::{Package, Target};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

use crate::project::Project;
use crate::project::options::TestTool;

/// The options, of cargo and of libtest, that are known to leave out no test of a chosen target.
const NON_FILTERING: [&str; 21] = [
    "--",
    "--all-features",
    "--all-targets",
    "--frozen",
    "--include-ignored",
    "--locked",
    "--no-capture",
    "--no-default-features",
    "--no-fail-fast",
    "--nocapture",
    "--offline",
    "--quiet",
    "--release",
    "--show-output",
    "--tests",
    "--verbose",
    "--workspace",
    "-q",
    "-r",
    "-v",
    "--all",
];
const NON_FILTERING_WITH_VALUE: [&str; 9] = [
    "--color",
    "--config",
    "--features",
    "--format",
    "--jobs",
    "--target",
    "--test-threads",
    "-F",
    "-j",
];

/// cargo's options that run only some targets.
const TARGET_KINDS: [&str; 5] = ["--benches", "--bins", "--doc", "--examples", "--lib"];
const TARGET_NAMES: [&str; 4] = ["--bench", "--bin", "--example", "--test"];

pub struct Selection {
    /// Whether only the integration tests in `named` run.
    picks_targets: bool,
    named: Vec<String>,
    /// Whether a test of a target that runs may be left out, by its name or in a way unknown to us.
    pub filters_tests: bool,
    /// The features that are certainly on. A dependent package may enable more.
    features: BTreeSet<String>,
    is_for_host: bool,
}

impl Selection {
    pub fn of(project: &Project, package: &Package) -> Self {
        let all = Vec::from_iter(project.build_arguments.iter().chain(&project.test_arguments));
        let has = |flag: &str| all.iter().any(|argument| *argument == flag);
        let (mut options, mut filters_tests) = (Vec::new(), has_default_filter(project));
        let mut arguments = all.iter().map(|argument| argument.as_str());
        while let Some(argument) = arguments.next() {
            let (flag, value) =
                argument.split_once('=').map_or((argument, None), |it| (it.0, Some(it.1)));
            if NON_FILTERING_WITH_VALUE.contains(&flag) || TARGET_NAMES.contains(&flag) {
                options.push((flag, value.or_else(|| arguments.next()).unwrap_or_default()));
            } else {
                filters_tests |= !(NON_FILTERING.contains(&flag) || TARGET_KINDS.contains(&flag));
            }
        }
        let values = |flags: &[&str]| {
            Vec::from_iter(options.iter().filter(|it| flags.contains(&it.0)).map(|it| it.1))
        };
        let asked = values(&["--features", "-F"]).into_iter().flat_map(|it| it.split([',', ' ']));
        let own = format!("{}/", package.name);
        let mut queue = Vec::from_iter(asked.map(|it| it.strip_prefix(&own).unwrap_or(it)));
        queue.extend((!has("--no-default-features")).then_some("default"));
        queue.extend(package.features.keys().filter(|_| has("--all-features")).map(String::as_str));
        let mut features = BTreeSet::new();
        while let Some(feature) = queue.pop() {
            if features.insert(feature.to_owned()) {
                queue.extend(
                    package.features.get(feature).into_iter().flatten().map(String::as_str),
                );
            }
        }
        let names_targets = TARGET_KINDS.into_iter().any(has) || !values(&TARGET_NAMES).is_empty();
        Selection {
            picks_targets: names_targets && !has("--tests") && !has("--all-targets"),
            named: values(&["--test"]).into_iter().map(str::to_owned).collect(),
            filters_tests,
            features,
            is_for_host: values(&["--target"]).is_empty(),
        }
    }

    /// Whether the user asks for this integration test by name, which overrules `test = false`.
    pub fn names(&self, target: &Target) -> bool {
        let fits = |name: &String| {
            globset::Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(&target.name))
        };
        self.named.iter().any(fits)
    }

    pub fn wants_every_target(&self) -> bool {
        !self.picks_targets
    }

    /// Whether nothing that the user chose leaves out this integration test.
    pub fn wants(&self, target: &Target) -> bool {
        (self.wants_every_target() || self.names(target))
            && target.required_features.iter().all(|feature| self.features.contains(feature))
    }

    /// Whether this attribute may keep its code out of the tests.
    pub fn may_leave_out(&self, attribute: &Attribute) -> bool {
        attribute.path().is_ident("cfg")
            && attribute.parse_args().ok().and_then(|it| self.holds(&it)) != Some(true)
    }

    /// `None` if it cannot be told.
    fn holds(&self, condition: &Meta) -> Option<bool> {
        let key = condition.path().get_ident()?.to_string();
        let on_host = |is_so: bool| self.is_for_host.then_some(is_so);
        match condition {
            Meta::Path(_) if key == "test" => Some(true),
            Meta::Path(_) if key == "unix" || key == "windows" => on_host(key == consts::FAMILY),
            Meta::Path(_) => None,
            Meta::NameValue(pair) => {
                let Expr::Lit(syn::ExprLit { lit: Lit::Str(value), .. }) = &pair.value else {
                    return None;
                };
                match key.as_str() {
                    "feature" => self.features.contains(&value.value()).then_some(true),
                    "target_arch" => on_host(value.value() == consts::ARCH),
                    "target_family" => on_host(value.value() == consts::FAMILY),
                    "target_os" => on_host(value.value() == consts::OS),
                    _ => None,
                }
            }
            Meta::List(list) => {
                let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                let parts = Vec::from_iter(parts.ok()?.iter().map(|part| self.holds(part)));
                let decided_by = |value: bool| match parts.contains(&Some(value)) {
                    true => Some(value),
                    false => (!parts.contains(&None)).then_some(!value),
                };
                match key.as_str() {
                    "all" => decided_by(false),
                    "any" => decided_by(true),
                    "not" => decided_by(true).map(|holds| !holds),
                    _ => None,
                }
            }
        }
    }
}

fn has_default_filter(project: &Project) -> bool {
    let config = || fs::read_to_string(project.root.join(".config/nextest.toml"));
    project.tool == TestTool::Nextest && config().is_ok_and(|text| text.contains("default-filter"))
}
