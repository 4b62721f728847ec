//! Shell completions, for `cargo-playproof` and, where the shell allows, `cargo playproof`.

use clap::Command;
use clap_complete::Shell;

/// Bash has one completion a command, so ours goes in front of the one that cargo has.
const BASH_UNDER_CARGO: &str = r#"
complete -F _cargo_playproof -o bashdefault -o default cargo-playproof
complete -p cargo &>/dev/null || _completion_loader cargo &>/dev/null
if [[ $(complete -p cargo 2>/dev/null) =~ -F\ ([^ ]+) && ${BASH_REMATCH[1]} != _playproof_or_cargo ]]; then
    _playproof_cargo=${BASH_REMATCH[1]}
fi
_playproof_or_cargo() {
    if [[ ${COMP_WORDS[1]} == playproof && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=(cargo-playproof "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
        _cargo_playproof cargo-playproof "$2" "$3"
    elif [[ -n ${_playproof_cargo-} ]]; then
        "$_playproof_cargo" "$@"
    fi
}
complete -F _playproof_or_cargo -o bashdefault -o default cargo
"#;

pub fn script(shell: Shell, cli: Command) -> String {
    let generate = |mut command: Command| {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(shell, &mut command, name, &mut script);
        String::from_utf8_lossy(&script).into_owned()
    };
    let own = || generate(cli.clone());
    match shell {
        // clap's script for bash cannot find the subcommands of a name with a hyphen.
        Shell::Bash => generate(cli.clone().name("cargo_playproof")) + BASH_UNDER_CARGO,
        Shell::Fish => {
            let cargo = Command::new("cargo").disable_help_flag(true).disable_help_subcommand(true);
            own() + &generate(cargo.subcommand(cli.clone().name("playproof")))
        }
        // In zsh, cargo's completion calls ours by its name.
        _ => own(),
    }
}
