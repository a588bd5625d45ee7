//! Early errors, and sources at the limits.

use gearbox_bytecode::{FunctionTemplate, Source, SyntaxError};
use gearbox_frontend::compile_script;

fn compile_all(template: &FunctionTemplate) -> Result<(), SyntaxError> {
    template.body.compile()?.children.iter().try_for_each(|child| compile_all(child))
}

fn error_in(script: &str) -> Option<String> {
    let compiled = compile_script(Source::new("test.js", script)).and_then(|template| compile_all(&template));
    compiled.err().map(|error| error.to_string())
}

#[test]
fn early_errors_name_their_place() {
    for (script, expected) in [
        ("let a;\n{ var a }", "2:7: SyntaxError: Identifier 'a' has already been declared"),
        (
            "function f() { 'use strict'; with (a) {} }",
            "1:30: SyntaxError: Strict mode code may not include a with statement",
        ),
        ("x: { continue x }", "1:6: SyntaxError: 'x' does not label a loop"),
        ("class A { m() { this.#b } }", "1:22: SyntaxError: Private field '#b' must be declared in an enclosing class"),
        (
            "class A { a = arguments }",
            "1:15: SyntaxError: 'arguments' is not allowed in a field initializer or static block",
        ),
        ("function f() { /(/ }", "1:17: SyntaxError: Invalid regular expression: Unterminated capturing group"),
    ] {
        assert_eq!(error_in(script), Some(format!("test.js:{expected}")));
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "[", "{", "!", "a=", "x=>", "new ", "if(a)", "`${", "(')'+", "[/]/,"] {
        let error = error_in(&(opener.repeat(150_000) + "a")).unwrap_or_default();
        assert!(error.contains("nested too deeply"), "{opener}: {error}");
    }
}

#[test]
fn long_chains_and_large_functions_compile() {
    let numbered = |piece: fn(u32) -> String, count| (0..count).map(piece).collect::<String>();
    for body in [
        "a+".repeat(100_000) + "a",
        "a||".repeat(100_000) + "a",
        "a".to_owned() + &".b()".repeat(70_000),
        numbered(|i| format!("if (a == {i}) f(); else "), 10_000) + "f()",
        numbered(|i| format!("let v{i} = a;"), 70_000),
        format!("f({})", "a+1,".repeat(70_000)),
        "a = '((((('\n".repeat(110_000),
    ] {
        assert_eq!(error_in(&format!("function f(a) {{ {body} }}")), None, "{}", &body[..40]);
    }
}
