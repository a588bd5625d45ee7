//! `gearbox repl`, with its input piped in.

use crate::pipe_into;
use crate::support::{Lab, assert_has};

#[test]
fn an_entry_goes_on_until_it_is_complete() {
    let input = "function f() {\n  return `a\nb`;\n}\nf()\n{ a: 1,\n  b: [2,\n3] }\n/* a\ncomment */ _.b\nawait Promise.resolve(5)\n1 +\n2\n";
    let printed = pipe_into(&Lab::new(), "repl", input);
    assert_eq!(
        (&*printed.stdout, &*printed.stderr),
        ("undefined\n'a\\nb'\n{ a: 1, b: [ 2, 3 ] }\n[ 2, 3 ]\n5\n3\n", "")
    );
}

#[test]
fn errors_do_not_end_the_session() {
    let printed = pipe_into(
        &Lab::new(),
        "repl",
        "let x = 1\n1 +* 2\nmissing\nvoid setTimeout(() => print('later'), 50)\n.exit\nprint(0)\n",
    );
    assert_eq!(printed.stdout, "undefined\nundefined\nlater\n");
    assert_has(&printed.stderr, "<repl>:1:4\n1 +* 2\n   ^\nUncaught SyntaxError");
    assert_has(&printed.stderr, "Uncaught ReferenceError: missing is not defined");
}

#[test]
fn history_lasts_from_one_session_to_the_next() {
    let lab = Lab::new();
    pipe_into(&lab, "repl --history history", "[1,\n2]\n");
    pipe_into(&lab, "repl --history history", "process.exit(0)\n");
    assert_has(&lab.read("history"), "[1,\\n2]\nprocess.exit(0)\n");
}
