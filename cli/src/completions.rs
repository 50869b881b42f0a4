//! `lathe completions SHELL`. Each script asks `--help` for the words, so that it never goes out of date.

use std::ffi::OsString;

use crate::{failure::Failure, output};

const HELP: &str = "Usage: lathe completions bash|zsh|fish

Prints a script that completes subcommands and flags. For bash or zsh:  eval \"$(lathe completions bash)\"
For fish:  lathe completions fish | source
";

const BASH: &str = r#"_lathe() {
    local word=${COMP_WORDS[COMP_CWORD]} words=
    if [ "$COMP_CWORD" = 1 ]; then
        words=$(lathe --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [ "${word#-}" != "$word" ]; then
        words=$(lathe "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- ' (--[a-z][a-z-]+|-O[012])')
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lathe lathe
"#;

const ZSH: &str = "autoload -U +X bashcompinit && bashcompinit\n";

const FISH: &str = r#"complete -c lathe -n __fish_use_subcommand -f -a '(lathe --help | string replace -rf "^  ([a-z]+) +" "\$1\t")'
complete -c lathe -n 'string match -q -- "-*" (commandline -ct)' \
    -a '(lathe (commandline -opc)[2] --help 2>/dev/null | string match -ra -- "(?<= )--[a-z][a-z-]+|-O[012]")'
"#;

/// Runs the subcommand.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    match arguments.iter().map(|word| word.to_str()).collect::<Vec<_>>()[..] {
        [Some("--help" | "-h")] => output::print(HELP),
        [Some("bash")] => output::print(BASH),
        [Some("zsh")] => output::print([ZSH, BASH].concat()),
        [Some("fish")] => output::print(FISH),
        _ => Err(Failure::Usage("`lathe completions` takes bash, zsh or fish".into())),
    }
}
