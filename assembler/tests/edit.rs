//! Editing a program: what is printed, that it assembles to the same object, and how it measures.

use lathe_assembler::{Files, Kind, Options, Program, Statement};
use lathe_isa::Target;

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> Result<Vec<u8>, String> {
        Err(String::new())
    }
}

fn parse(source: &[u8]) -> Program<'_> {
    let mut program = Program::new("edit.s", source, &Options::new(Target::CortexM55)).unwrap();
    program.parse(&mut NoFiles);
    assert_eq!(program.take_messages(), []);
    program
}

fn find(program: &Program, text: &str) -> usize {
    let is_it = |statement: &Statement| matches!(statement.kind, Kind::Instruction(found) if program.instruction_text(found).starts_with(text));
    program.statements().iter().position(is_it).unwrap()
}

/// Lets `change` edit the statements from the instruction `first` to `last`, and gives the printed text.
fn edited(source: &str, [first, last]: [&str; 2], change: impl FnOnce(&mut Program, &mut Vec<Statement>)) -> String {
    let mut program = parse(source.as_bytes());
    let range = find(&program, first)..find(&program, last) + 1;
    let mut statements = program.statements()[range.clone()].to_vec();
    change(&mut program, &mut statements);
    program.replace(vec![(range, statements)]);
    let printed = program.print();
    assert_eq!(parse(&printed).assemble().unwrap(), program.assemble().unwrap(), "{}", printed.escape_ascii());
    String::from_utf8(printed).unwrap()
}

#[test]
fn comments_outlive_their_statements_and_the_rest_is_untouched() {
    let source =
        "f:  NOP   @ before\n  MOVS r0,#1 @ goes\n\n  /* loose */\n  MOVS r1,#2 @ stays\n  bx lr\n  .word  1 @ after\n";
    let printed = edited(source, ["movs\tr0", "bx"], |program, statements| {
        statements[0].kind =
            Kind::Instruction(program.parse_instruction("movs r0, #3", program.initial_features()).unwrap()[0]);
        statements.pop();
    });
    assert_eq!(
        printed,
        "f:  NOP   @ before\n\tmovs\tr0, #3 @ goes\n\n  /* loose */\n  MOVS r1,#2 @ stays\n  .word  1 @ after\n"
    );
    let printed = edited(source, ["movs\tr0", "bx"], |_, statements| _ = statements.remove(0));
    assert!(printed.contains(" @ goes\n"), "{printed}");
}

#[test]
fn macros_are_expanded_whole_and_conditionals_stay_balanced() {
    let head = ".macro three r\n nop\n.ifnb \\r\n movs \\r, #1\n.endif\n wfi\n.endm\n three r1\n.if 1\n";
    let source = format!("{head} three r0\n.else\n junk\n.endif\n bx lr\n");
    let printed = edited(&source, ["movs\tr0", "bx"], |_, statements| _ = statements.remove(0));
    assert_eq!(printed, format!("{head} nop\n wfi\n.else\n junk\n.endif\n bx lr\n"));
}

#[test]
fn a_moved_statement_keeps_its_meaning() {
    let source = "1: wfi\n.set n, 1\n movs r0, #n\n bne 1b\n.set n, 2\n1: bx lr\n";
    let printed = edited(source, ["movs", "bx"], |_, statements| statements[..4].rotate_left(2));
    assert_eq!(printed, "1: .Llathe1:\n wfi\n.set n, 1\n.set n, 2\n1:\n\tmovs\tr0, #1\n\tbne\t.Llathe1\n\tbx lr\n");
}

#[test]
fn a_pool_loses_the_literals_that_nothing_loads() {
    let source = " ldr r0, =0x11111\n ldr r1, =0x22222\n ldr r2, =0x33333\n.set n, 1\n bx lr\n";
    let printed = edited(source, ["ldr\tr0", "bx"], |_, statements| {
        statements.remove(0);
        statements[..3].rotate_left(1);
    });
    assert_eq!(printed, " ldr r2, =0x33333\n.set n, 1\n\tldr\tr1, =139810\n bx lr\n");
}

#[test]
fn a_view_outlives_its_line() {
    let source =
        ".file 1 \"a.c\"\n nop\n.loc 1 5 1 view .LV1\n wfi\n.loc 1 6 1 view .LV2\n bx lr\n.data\n.uleb128 .LV1, .LV2\n";
    let printed = edited(source, ["nop", "bx"], |_, statements| _ = statements.remove(1));
    assert!(printed.contains(" nop\n\t.set .LV1, 0\n wfi\n.loc 1 6 1 view .LV2\n"), "{printed}");
}

#[test]
fn measuring_relaxes_and_finds_what_is_out_of_reach() {
    let program = parse(
        b".syntax unified\nf: cbz r0, 1f\n beq 1f\n b g\n.pushsection .rodata\n.space 9\n.popsection\n.space 200\n.p2align 3\n1: bx lr",
    );
    let label = program.statements().iter().position(|statement| matches!(statement.kind, Kind::Label(_))).unwrap();
    let measure = program.measure(&program.statements()[label..], 2);
    assert_eq!(measure.offsets, [2, 2, 4, 6, 10, 10, 10, 10, 210, 216, 216, 218]);
    assert_eq!(measure.out_of_reach, [1]);
}

#[test]
fn hints_come_before_their_line_and_inline_assembly_is_marked() {
    let program = parse(b"f: nop @ lathe: off\n@ 3 \"a.c\" 1\n@ 0 \"\" 2\n");
    let kinds: Vec<_> = program.statements()[1..].iter().map(|statement| statement.kind).collect();
    let [Kind::Hint(hint), Kind::Label(_), _, Kind::InlineAssembly(true), Kind::InlineAssembly(false)] = kinds[..]
    else {
        panic!("{kinds:?}");
    };
    assert_eq!(program.hint(hint), "off");
}

#[test]
fn hints_keep_their_order_and_come_before_their_line() {
    let program = parse(b"wfi\n/* lathe: a */ nop /* lathe: b */ ; sev @ lathe: c");
    let texts = program.statements().iter().filter_map(|statement| match statement.kind {
        Kind::Hint(hint) => Some(program.hint(hint).into()),
        Kind::Instruction(instruction) => Some(program.instruction_text(instruction)),
        _ => None,
    });
    assert_eq!(texts.collect::<Vec<String>>(), ["wfi", "a", "b", "c", "nop", "sev"]);
}
