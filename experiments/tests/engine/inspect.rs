//! `gearbox inspect`, and the global `gearbox`.

use serde_json::{Value, json};

use crate::support::{Lab, assert_has};

const SHOP: &str = include_str!("../inspected/shop.js");

fn lab_with(code: &str) -> Lab {
    let lab = Lab::new();
    lab.write("a.js", code);
    lab
}

#[track_caller]
fn text(lab: &Lab, arguments: &str) -> String {
    lab.gearbox(&format!("inspect {arguments} a.js"), 0).stdout
}

#[track_caller]
fn data(lab: &Lab, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&text(lab, &format!("{arguments} --json"))).unwrap()
}

/// The values of some keys, for each item.
fn columns(items: &[Value], keys: &[&str]) -> Value {
    items.iter().map(|item| keys.iter().map(|key| item[key].clone()).collect::<Value>()).collect()
}

#[test]
fn tokens_and_trees_have_their_places_however_the_file_was_saved() {
    for code in ["let π = 1;\nA.b = () => /x/;", "\u{feff}let π = 1;\r\nA.b = () => /x/;\r\n"] {
        let lab = lab_with(code);
        let tokens = data(&lab, "tokens");
        assert_eq!(
            columns(&tokens[..4], &["type", "value", "column"]),
            json!([["Keyword", "let", 1], ["Identifier", "π", 5], ["Punctuator", "=", 7], ["Numeric", "1", 9]])
        );
        assert_has(&text(&lab, "tokens --function b"), "2:13      RegularExpression /x/\n");
        assert_has(&text(&lab, "ast"), "\n1:5           VariableDeclarator(π)\n");
        let tree: Value = serde_json::from_str(&text(&lab, "ast --json --function A.b")).unwrap();
        assert_eq!(tree["right"]["type"], "ArrowFunctionExpression");
    }
    assert_has(&lab_with("\n(").gearbox("inspect ast a.js", 1).stderr, "a.js:2:2: SyntaxError");
    assert_has(&text(&lab_with(&format!("1{}", "+1".repeat(5000))), "ast --json"), "BinaryExpression");
}

#[test]
fn bytecode_comes_with_its_tables_and_feedback() {
    let lab = lab_with("function f(o, n) {\n try { return o.x + n; } catch {} }\nf({ x: 1.5 }, 1); print('mine');");
    let [f] = &data(&lab, "bytecode --function f")[..] else { panic!("one function has that name") };
    assert_eq!([&f["parameter_count"], &f["constants"]], [&json!(3), &json!(["\"x\""])]);
    let instructions = f["instructions"].as_array().unwrap();
    assert_eq!(columns(&instructions[..2], &["line", "feedback"]), json!([[2, ["{x}"]], [2, ["double"]]]));
    assert_eq!(
        (f["handlers"][0]["start"].as_u64(), f["length"].as_u64()),
        (Some(0), Some(16 * instructions.len() as u64))
    );

    let printed = lab.gearbox("run a.js --print-bytecode-filter f", 0);
    assert_eq!((&*printed.stdout, &printed.stderr), ("mine\n", &text(&lab, "bytecode --function f")));
    assert_has(
        &lab.gearbox("inspect bytecode a.js --function ff", 1).stderr,
        "no function `ff` ran; did you mean `f`?",
    );
}

#[test]
fn shapes_tell_where_they_were_made_and_what_they_hold() {
    let lab = lab_with(
        "function P() {\nthis.x = 1; }\nvar a = new P, b = new P;\nb.x = 0.5; b.y = 's';\nvar c = [\n{ z: a }];",
    );
    let shapes = data(&lab, "shapes");
    let find = |name: &str| shapes.iter().find(|shape| shape["name"] == name).unwrap();
    let facts =
        |name| json!([find(name)["field"]["offset"], find(name)["field"]["types"], find(name)["made_at"]["line"]]);
    assert_eq!(facts("P {x}"), json!([16, ["int32", "double"], 2]));
    assert_eq!(facts("P {x, y}"), json!([24, ["string"], 4]));
    assert_eq!(facts("{z}"), json!([16, ["object"], 6]));
    assert_eq!(find("P {x, y}")["parent"], find("P {x}")["id"]);

    lab.write("a.js", "var o = { '</text>&\"': 1 };");
    assert_has(&text(&lab, "shapes --svg"), "+ &lt;/text&gt;&amp;&quot;</text>");
}

#[test]
fn caches_are_listed_worst_first_with_their_history() {
    for tiers in ["interpreter", "baseline,midtier,optimizer"] {
        let caches = data(&lab_with(SHOP), &format!("caches --tiers {tiers}"));
        assert_eq!(
            columns(&caches[..2], &["line", "access", "state"]),
            json!([[9, "load .first", "megamorphic"], [15, "load .price", "polymorphic"]])
        );
        let list = |key: &str, column| columns(caches[0][key].as_array().unwrap(), &[column]);
        assert_eq!(list("history", "state"), json!([["monomorphic"], ["polymorphic"], ["megamorphic"]]));
        assert_eq!(list("shapes", "name")[4], json!(["{first, last, car}"]));
    }
}

#[test]
fn deopts_say_what_was_expected_and_what_was_found() {
    for tier in ["midtier", "optimizer"] {
        let deopts = text(&lab_with(SHOP), &format!("deopts --tiers {tier}"));
        assert_has(&deopts, "a.js:15:15 in priceOf: wrong shape: expected {id, price}, found {price, id}\n");
        assert_has(&deopts, "a.js:12:12 in add: not an int32: expected int32, found string\n");
    }
    let lab = lab_with("var k = 1; function f() { return k; }\nf(); gearbox.compile(f, 'midtier');\nk = 2;");
    assert_eq!(columns(&data(&lab, "deopts"), &["line", "count", "lost_code"]), json!([[3, 1, ["f in the midtier"]]]));
}

#[test]
fn one_command_points_at_each_problem_and_says_what_to_change() {
    let mut advice = data(&lab_with(SHOP), "advice");
    advice.sort_by_key(|advice| advice["line"].as_u64());
    assert_eq!(
        columns(&advice, &["line", "kind"]),
        json!([[9, "megamorphic site"], [12, "change of type"], [15, "property order"], [19, "holey array"]])
    );
    assert_has(&advice[0]["evidence"][4].to_string(), "{first, last, car}, made at a.js:6:3");
    let clean = lab_with("function f(p) { return p.x + 1; } for (let i = 0; i < 9999; i++) f({ x: i });");
    assert_eq!(text(&clean, "advice"), "There is nothing to advise.\n");
}

const CALLS: &str = "function get(p) {\nreturn p.x; }\nfunction f(p) {\nreturn get(p); }
    f({ x: 1 }); f({ x: 2 }); ['baseline', 'midtier', 'optimizer'].forEach((tier) => gearbox.compile(f, tier));";

#[test]
fn ir_is_shown_around_any_pass_with_remarks() {
    let lab = lab_with(CALLS);
    let stages = |arguments: &str| {
        let listings = data(&lab, &format!("ir --function f {arguments}"));
        assert_eq!(columns(&listings, &["tier"]), json!([["midtier"], ["optimizer"]]));
        columns(listings[1]["stages"].as_array().unwrap(), &["after"])
    };
    assert_eq!(stages("--after build"), json!([["build"]]));
    assert_eq!(stages("--after all")[0], json!(["build"]));
    let listing = text(&lab, "ir --function f");
    for part in ["inline, line 4: inlined get", "HasShape(<{x}>)", "; line 4, in get:2", "after allocate-registers:"] {
        assert_has(&listing, part);
    }
    assert_has(&lab.gearbox("inspect ir a.js --after biuld", 1).stderr, "did you mean `build`?");
}

#[test]
fn ir_says_what_became_of_each_loop() {
    let lab = lab_with(
        "function f(a) {\nfor (let i = 0; i < 3; i++) a[i] = i;\nfor (let i = 0; i < a.length; i++) Date.now(); }
        f([0, 0, 0]); gearbox.compile(f, 'optimizer');",
    );
    let listing = text(&lab, "ir");
    assert!(listing.contains("  unroll, line 2: ") && !listing.contains("unroll, line 2: not done"), "{listing}");
    assert_has(&listing, ", line 3: not done: ");
}

#[test]
fn machine_code_names_its_lines_guards_and_targets() {
    let lab = lab_with(CALLS);
    let code = data(&lab, "asm --function f");
    assert_eq!(columns(&code, &["tier"]), json!([["baseline"], ["midtier"], ["optimizer"]]));
    let listing = text(&lab, "asm --function f");
    for part in
        ["  ; 4: return get(p); }", "  ; get 2: return p.x; }", "; deopt: wrong shape, expects {x}", "; stub Fill"]
    {
        assert_has(&listing, part);
    }
    let not_inlined = text(&lab, "asm --function f --set midtier.passes.inline=false");
    assert!(not_inlined.lines().any(|line| line.contains(" call ") && line.ends_with("; get")), "{not_inlined}");
}

#[test]
fn a_view_is_written_however_the_program_ends_and_under_stress() {
    for (ending, status) in [("throw 1", 1), ("process.exit(7)", 7)] {
        let lab =
            lab_with(&format!("{CALLS}\nfor (let i = 0; i < 50; i++) Function('o', 'o.k' + i + '=o')({{}}); {ending}"));
        let exports = "--heap-snapshot h --cpu-profile c --trace t";
        lab.gearbox(&format!("inspect html a.js --set stress.gc_every=20 --set heap.verify=true {exports}"), status);
        assert_has(&lab.read("inspect.html"), "+ k49");
        assert!(["h", "c", "t"].iter().all(|file| serde_json::from_str::<Value>(&lab.read(file)).is_ok()));
    }
}

#[test]
fn scripts_can_ask_and_steer() {
    let lab = lab_with(
        "const [a, b, c] = [{ x: 1, y: 2 }, { x: 3, y: 4 }, { y: 1, x: 2 }].map(gearbox.shapeOf);
        function f(n) { return n + 1; }
        print(a === b, a === c, gearbox.tierOf(f), gearbox.compile(f, 'baseline'), f(1));
        print(gearbox.compile(f, 'optimizer'), f(2), gearbox.deoptimize(f), f(3));
        for (const wrong of [() => gearbox.compile(f, 'top'), () => gearbox.tierOf(print)])
          try { wrong(); } catch (error) { print(error); }",
    );
    assert_eq!(
        lab.gearbox("run a.js", 0).stdout,
        "true false interpreter baseline 2\noptimizer 3 baseline 4\nRangeError: This engine has no tier `top`\n\
         TypeError: function print is not a function with bytecode\n"
    );
}
