//! What the generated code looks like, where that decides the speed of every executor.

use std::fmt::Write;

use gearbox_bytecode::{FunctionTemplate, Source};
use gearbox_frontend::compile_script;
use insta::assert_snapshot;

fn print_children(parent: &FunctionTemplate, text: &mut String) {
    for child in parent.body.compile().unwrap().children {
        write!(text, "{}:\n{}", child.display_name(), child.body.compile().unwrap().bytecode).unwrap();
        print_children(&child, text);
    }
}

/// The code of every function in a script.
fn functions(script: &str) -> String {
    let mut text = String::new();
    print_children(&compile_script(Source::new("test.js", script)).unwrap(), &mut text);
    text
}

#[test]
fn locals_are_operands_and_destinations() {
    assert_snapshot!(functions("function f(a, n) { var s = 0; for (var i = 0; i < n; i++) a[i] += s = s + 2 * i; return s }"), @r#"
    f:
       0  r2 = LoadInt value=0
       1  r3 = LoadInt value=0
       2  JumpIfCompare when=false, r3, r1, comparison=Less, @10
       3  r4 = GetElement r0, r3, site=e0
       4  r5 = MulInt r3, rhs=2
       5  r2 = Add r2, r5
       6  r4 = Add r4, r2
       7  SetElement strict=false, r0, r3, r4, site=e1
       8  r3 = Increment r3
       9  Loop @2
      10  Return r2
    "#);
}

#[test]
fn an_operand_is_copied_only_if_a_later_one_assigns_it() {
    assert_snapshot!(functions("function f(a, b) { return a + (b = 1) + (a + (a = 2)) }"), @r#"
    f:
       0  r1 = LoadInt value=1
       1  r2 = Add r0, r1
       2  r3 = Move r0
       3  r0 = LoadInt value=2
       4  r3 = Add r3, r0
       5  r2 = Add r2, r3
       6  Return r2
    "#);
}

#[test]
fn only_a_var_that_may_be_read_first_starts_undefined() {
    assert_snapshot!(functions("function f(c) { var a, b; if (c) a = b = 1; else b = 2; return a + b }"), @r#"
    f:
       0  r1 = LoadOddball value=Undefined
       1  JumpIfTruthy when=false, r0, @5
       2  r2 = LoadInt value=1
       3  r1 = Move r2
       4  Jump @6
       5  r2 = LoadInt value=2
       6  r3 = Add r1, r2
       7  Return r3
    "#);
}

#[test]
fn conditions_are_jumps_and_constants_are_folded() {
    let script = "function f(a, b) { if (!(a == null) && (typeof b === 'string' || 1 << 4 > b)) return -1 / 0 }";
    assert_snapshot!(functions(script), @r#"
    f:
       0  JumpIfTest when=true, r0, predicate=Nullish, @5
       1  JumpIfTest when=true, r1, predicate=String, @3
       2  JumpIfCompareInt when=false, r1, comparison=Less, rhs=16, @5
       3  r2 = LoadConstant -inf
       4  Return r2
       5  r2 = LoadOddball value=Undefined
       6  Return r2
    "#);
}

#[test]
fn close_cases_share_a_table() {
    let script = "function f(a) { switch (a) { case 1: case 2: return 5; case 8232: case 4: case 5: return 6 } }";
    assert_snapshot!(functions(script), @r#"
    f:
       0  Switch r0, from 1 [@3, @3, @7, @5, @5]
       1  JumpIfCompareInt when=true, r0, comparison=StrictEqual, rhs=8232, @5
       2  Jump @7
       3  r1 = LoadInt value=5
       4  Return r1
       5  r1 = LoadInt value=6
       6  Return r1
       7  r1 = LoadOddball value=Undefined
       8  Return r1
    "#);
}

#[test]
fn only_captured_variables_are_in_a_context_and_needless_checks_are_left_out() {
    let script = "function f(p) { let local = 1, n = 0; const k = 2; function early() { return k + k } return () => n++ + k + p }";
    assert_snapshot!(functions(script), @r#"
    f:
       0  r3 = OuterContext
       1  r3 = NewContext r3, size=3, holes=1
       2  SetSlot r3, r0, slot=1
       3  r2 = NewClosure r3, function=f0
       4  r1 = LoadInt value=1
       5  r4 = LoadInt value=0
       6  SetSlot r3, r4, slot=2
       7  r4 = LoadInt value=2
       8  SetSlot r3, r4, slot=0
       9  r4 = NewClosure r3, function=f1
      10  Return r4
    early:
       0  r0 = GetOuter immutable=true, depth=0, slot=0
       1  CheckInitialized r0, "k"
       2  r1 = GetOuter immutable=true, depth=0, slot=0
       3  r0 = Add r0, r1
       4  Return r0
    :
       0  r0 = GetOuter immutable=false, depth=0, slot=2
       1  r1 = ToNumeric r0
       2  r2 = Increment r1
       3  SetOuter r2, depth=0, slot=2
       4  r2 = GetOuter immutable=true, depth=0, slot=0
       5  r0 = Add r1, r2
       6  r1 = GetOuter immutable=true, depth=0, slot=1
       7  r0 = Add r0, r1
       8  Return r0
    "#);
}

#[test]
fn arguments_is_mapped_only_if_that_can_be_seen() {
    let script = "function reads(a) { return arguments[a] } function writes(a) { a = 1; return arguments[0] }";
    assert_snapshot!(functions(script), @r#"
    reads:
       0  r1 = CreateArguments
       1  r2 = GetElement r1, r0, site=e0
       2  Return r2
    writes:
       0  r1 = CreateArguments
       1  r2 = OuterContext
       2  r2 = NewContext r2, size=1, holes=0
       3  r3 = LoadConstant [0]
       4  r1 = Runtime function=MapArguments, (r1, r2, r3)
       5  SetSlot r2, r0, slot=0
       6  r3 = LoadInt value=1
       7  SetSlot r2, r3, slot=0
       8  r3 = LoadInt value=0
       9  r3 = GetElement r1, r3, site=e0
      10  Return r3
    "#);
}

#[test]
fn a_literal_starts_from_its_static_keys() {
    assert_snapshot!(functions("function f(a, k) { return { a, b: [a, 1], [k + 1]: a, c: a['d'] } }"), @r#"
    f:
       0  r2 = LoadInt value=1
       1  r2 = NewArray (r0, r2), site=a0
       2  r2 = NewObject (r0, r2), site=o0
       3  r3 = AddInt r1, rhs=1
       4  DefineElement r2, r3, r0, site=e0
       5  r3 = GetProperty r0, "d", site=p0
       6  DefineProperty r2, r3, "c", site=p1
       7  Return r2
    "#);
}

#[test]
fn resuming_passes_through_the_loop_header_and_saves_only_what_is_live() {
    assert_snapshot!(functions("async function f(dead, n) { for (let i = dead; i < n; i++) await i }"), @r#"
    f:
       0  r2 = OuterContext
       1  r2 = NewContext r2, size=4, holes=0
       2  r3 = Runtime function=NewPromise, ()
       3  SetSlot r2, r3, slot=1
       4  SetSlot r2, r0, slot=2
       5  SetSlot r2, r1, slot=3
       6  r4 = NewClosure r2, function=f0
       7  r5 = Call r4, (), site=c0
       8  Jump @11
       9  r4 = Catch
      10  r5 = Runtime function=RejectPromise, (r3, r4)
      11  Return r3
          catch @4..@8 at @9
    f:
       0  r2 = GetOuter immutable=false, depth=0, slot=0
       1  Switch r2, from 2 [@6]
       2  r3 = GetOuter immutable=false, depth=0, slot=2
       3  r4 = GetOuter immutable=false, depth=0, slot=3
       4  r6 = Move r3
       5  Jump @8
       6  r4 = LoadInt value=0
       7  r6 = LoadInt value=0
       8  Switch r2, from 2 [@16]
       9  JumpIfCompare when=false, r6, r4, comparison=Less, @24
      10  r7 = Runtime function=Await, (callee, r6)
      11  SetOuter r4, depth=0, slot=2
      12  SetOuter r6, depth=0, slot=3
      13  r8 = LoadInt value=2
      14  SetOuter r8, depth=0, slot=0
      15  Return r7
      16  r4 = GetOuter immutable=false, depth=0, slot=2
      17  r6 = GetOuter immutable=false, depth=0, slot=3
      18  r2 = LoadInt value=0
      19  JumpIfCompareInt when=false, r0, comparison=StrictEqual, rhs=1, @21
      20  Throw rethrow=false, r1
      21  r7 = Move r1
      22  r6 = Increment r6
      23  Loop @8
      24  r6 = LoadOddball value=Undefined
      25  r5 = Move r6
      26  r6 = GetOuter immutable=true, depth=0, slot=1
      27  r7 = Runtime function=ResolvePromise, (r6, r5)
      28  Return r7
      29  r5 = Catch
      30  r8 = GetOuter immutable=true, depth=0, slot=1
      31  r9 = Runtime function=RejectPromise, (r8, r5)
      32  Return r9
          catch @2..@26 at @29
    "#);
}

#[test]
fn a_constructor_evaluates_simple_fields_itself() {
    let text = functions("class A { x = 1; y = this.x; constructor() {} }");
    assert_snapshot!(text.split("<instance members>").next().unwrap(), @r#"
    A:
       0  r0 = LoadNewTarget
       1  JumpIfTest when=false, r0, predicate=Undefined, @5
       2  r1 = LoadConstant "Class constructor A cannot be invoked without 'new'"
       3  r1 = Runtime function=NewTypeError, (r1)
       4  Throw rethrow=false, r1
       5  r0 = LoadInt value=1
       6  DefineProperty this, r0, "x", site=p0
       7  r0 = Move this
       8  r0 = GetProperty r0, "x", site=p1
       9  DefineProperty this, r0, "y", site=p2
      10  r0 = LoadOddball value=Undefined
      11  Return r0
    "#);
}

#[test]
fn a_swap_makes_no_array_unless_iteration_was_customized() {
    let text = functions("function f(a, i, j) { [a[i], a[j]] = [a[j], a[i]] }");
    let lines: Vec<_> = text.lines().collect();
    assert_snapshot!([&lines[..6], &lines[lines.len() - 7..]].concat().join("\n"), @r#"
    f:
       0  r3 = GetElement r0, r2, site=e0
       1  r4 = GetElement r0, r1, site=e1
       2  r5 = LoadConstant []
       3  JumpIfTest when=true, r5, predicate=PlainArray, @77
       4  r6 = NewArray (r3, r4), site=a0
      75  r12 = Runtime function=CloseIteratorQuietly, (r7)
      76  Throw rethrow=true, r11
      77  SetElement strict=false, r0, r1, r3, site=e6
      78  SetElement strict=false, r0, r2, r4, site=e7
      79  r3 = LoadOddball value=Undefined
      80  Return r3
          catch @24..@63 at @72
    "#);
}

#[test]
fn a_constructor_counts_its_properties() {
    let script =
        compile_script(Source::new("test.js", "class A { z; constructor() { this.x = this.y = this.x = 1 } }"));
    let constructor = script.unwrap().body.compile().unwrap().children[0].body.compile().unwrap();
    assert_eq!(constructor.bytecode.expected_properties, 3);
}
