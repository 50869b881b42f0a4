//! Finds the rules in Rust source, and puts a call of `crate::switch::rule` around each.
//!
//! A rule is a condition that leads to a refusal. Where any of several conditions refuses, each is a rule.

use std::collections::HashMap;

use quote::ToTokens;
use syn::{
    BinOp, Block, Expr, ExprIf, ExprMatch, ExprMethodCall, Local, Pat, Signature, Stmt, UnOp, parse_quote,
    visit_mut::{self, VisitMut},
};

/// A condition with one of these asks what the user has chosen, not what is legal.
const OPTIONS: [&str; 3] = ["permit", "enabled(", "cfg!"];

#[derive(Debug)]
#[allow(dead_code, reason = "the test reads the printed form")]
pub struct Rule {
    file: String,
    line: usize,
    function: String,
    condition: String,
}

#[derive(Default)]
pub struct Switches {
    pub rules: Vec<Rule>,
    file: String,
    text: String,
    function: String,
    /// Variables that a later rule tests, with the value that refuses.
    tested: HashMap<String, bool>,
    /// The variables of the blocks around that are set to a compound condition.
    compounds: Vec<String>,
}

fn squeezed(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect()
}

/// Whether an expression gives up, with a `Reason` or silently.
fn is_refusal(expression: &Expr) -> bool {
    let text = squeezed(expression);
    match expression {
        Expr::Block(it) => ends_in_refusal(&it.block),
        Expr::Return(_) if text.contains("Reason::") => true,
        _ => {
            ["Err(", "returnErr(", "returnunsupported("].iter().any(|start| text.starts_with(start))
                || ["continue", "return", "returnNone", "returnfalse"].contains(&&*text)
        }
    }
}

fn ends_in_refusal(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(Stmt::Expr(last, _)) if is_refusal(last))
}

fn variable(local: &Local) -> Option<String> {
    let is_compound = |operator| matches!(operator, BinOp::And(_) | BinOp::Or(_));
    match (&local.pat, &*local.init.as_ref()?.expr) {
        (Pat::Ident(name), Expr::Binary(it)) if is_compound(it.op) => Some(name.ident.to_string()),
        _ => None,
    }
}

fn binds(condition: &Expr) -> bool {
    matches!(condition, Expr::Let(_)) || matches!(condition, Expr::Binary(it) if binds(&it.left) || binds(&it.right))
}

fn searches(expression: &Expr) -> bool {
    matches!(expression, Expr::MethodCall(it) if it.method == "find" && matches!(it.args[0], Expr::Closure(_)))
}

impl Switches {
    pub fn enter_file(&mut self, file: &str, text: &str) {
        (self.file, self.text) = (file.into(), text.into());
    }

    /// Switches each part of `condition` that is enough to give it the value `refuses`.
    fn switch(&mut self, condition: &mut Expr, refuses: bool) {
        let (text, is_binding) = (squeezed(condition), binds(condition));
        match condition {
            Expr::Paren(it) => self.switch(&mut it.expr, refuses),
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => self.switch(&mut it.expr, !refuses),
            Expr::Binary(it) if matches!((it.op, refuses), (BinOp::Or(_), true) | (BinOp::And(_), false)) => {
                [&mut it.left, &mut it.right].into_iter().for_each(|side| self.switch(side, refuses));
            }
            Expr::Closure(it) => self.switch(&mut it.body, refuses),
            Expr::Block(it) => {
                if let Some(Stmt::Expr(last, None)) = it.block.stmts.last_mut() {
                    self.switch(last, refuses);
                }
            }
            Expr::MethodCall(it)
                if it.method == if refuses { "any" } else { "all" } && matches!(it.args[0], Expr::Closure(_)) =>
            {
                self.switch(&mut it.args[0], refuses)
            }
            Expr::Let(it) if refuses && squeezed(&it.pat).starts_with("Some(") && searches(&it.expr) => {
                let Expr::MethodCall(search) = &mut *it.expr else { return };
                self.switch(&mut search.args[0], true)
            }
            Expr::Path(_) if self.compounds.contains(&text) => _ = self.tested.insert(text, refuses),
            _ if text.contains("switch::rule")
                || OPTIONS.iter().any(|word| text.contains(word))
                || (is_binding && !refuses) => {}
            _ => {
                let number = self.add(&text);
                *condition = match is_binding {
                    true => parse_quote!(#condition && crate::switch::rule(#number, true, true)),
                    false => parse_quote!(crate::switch::rule(#number, #refuses, #condition)),
                };
            }
        }
    }

    /// Lists a rule, under the line and the spelling that it has in the file.
    fn add(&mut self, condition: &str) -> usize {
        let start = self.text.find(&format!("fn {}", self.function)).unwrap_or(0);
        let (offsets, rest): (Vec<usize>, Vec<u8>) =
            self.text.bytes().enumerate().skip(start).filter(|(_, byte)| !byte.is_ascii_whitespace()).unzip();
        let found = rest.windows(condition.len()).position(|window| window == condition.as_bytes());
        let spelled = found.map_or(condition, |at| &self.text[offsets[at]..=offsets[at + condition.len() - 1]]);
        self.rules.push(Rule {
            file: self.file.clone(),
            line: self.text[..=found.map_or(start, |at| offsets[at])].lines().count(),
            function: self.function.clone(),
            condition: spelled.split_whitespace().collect::<Vec<_>>().join(" "),
        });
        self.rules.len() - 1
    }

    /// Switches the tests in a chain of calls whose `None` is a refusal.
    fn switch_chain(&mut self, chain: &mut Expr) {
        let Expr::MethodCall(call) = chain else { return };
        match &*call.method.to_string() {
            "filter" if matches!(call.args[0], Expr::Closure(_)) => self.switch(&mut call.args[0], false),
            "then" | "then_some" => return self.switch(&mut call.receiver, false),
            "map" | "and_then" => {}
            _ => return,
        }
        self.switch_chain(&mut call.receiver);
    }
}

impl VisitMut for Switches {
    fn visit_signature_mut(&mut self, signature: &mut Signature) {
        self.function = signature.ident.to_string();
    }

    /// Backward, so that a variable's test is seen before its definition.
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.compounds.len();
        let locals = block.stmts.iter().filter_map(|it| if let Stmt::Local(local) = it { Some(local) } else { None });
        self.compounds.extend(locals.filter_map(variable));
        if let Some(Stmt::Expr(result, None)) = block.stmts.last_mut()
            && matches!(result, Expr::MethodCall(call) if call.method.to_string().starts_with("then"))
        {
            self.switch_chain(result);
        }
        block.stmts.iter_mut().rev().for_each(|statement| self.visit_stmt_mut(statement));
        self.compounds.truncate(outer);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        let tested = variable(local).and_then(|name| self.tested.remove(&name));
        if let Some(init) = &mut local.init {
            if let Some(refuses) = tested {
                self.switch(&mut init.expr, refuses);
            } else if init.diverge.as_ref().is_some_and(|(_, otherwise)| is_refusal(otherwise)) {
                self.switch_chain(&mut init.expr);
            }
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_if_mut(&mut self, it: &mut ExprIf) {
        let else_refuses = it.else_branch.as_ref().is_some_and(|(_, otherwise)| is_refusal(otherwise));
        let asks_leave = squeezed(&it.cond).contains("permit_in(");
        if ends_in_refusal(&it.then_branch) {
            self.switch(&mut it.cond, true);
        } else if else_refuses || asks_leave {
            self.switch(&mut it.cond, false);
        }
        visit_mut::visit_expr_if_mut(self, it);
    }

    /// An arm can be turned off if another takes its place.
    fn visit_expr_match_mut(&mut self, it: &mut ExprMatch) {
        let has_default = it.arms.last().is_some_and(|arm| matches!(arm.pat, Pat::Wild(_)) && !is_refusal(&arm.body));
        for arm in &mut it.arms {
            match (is_refusal(&arm.body), &mut arm.pat) {
                (true, Pat::Guard(pattern)) => self.switch(&mut pattern.guard, true),
                (true, pattern) if has_default => {
                    let (number, body) = (self.add(&squeezed(pattern)), &arm.body);
                    *arm = parse_quote!(#pattern if crate::switch::rule(#number, true, true) => #body,);
                }
                _ => {}
            }
        }
        visit_mut::visit_expr_match_mut(self, it);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
        if call.method.to_string().starts_with("ok_or") {
            self.switch_chain(&mut call.receiver);
        }
        visit_mut::visit_expr_method_call_mut(self, call);
    }

    fn visit_expr_try_mut(&mut self, it: &mut syn::ExprTry) {
        self.switch_chain(&mut it.expr);
        visit_mut::visit_expr_try_mut(self, it);
    }
}
