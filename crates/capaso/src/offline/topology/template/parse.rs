//! From a template's text to its nodes.

use serde_json::Value;

use super::Failure;

const MAX_NESTING: usize = 50;

pub(super) enum Node<'a> {
    Text(&'a str),
    Action(Pipeline<'a>),
    Block(Block<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    If,
    With,
    Range,
}

pub(super) struct Block<'a> {
    pub keyword: Keyword,
    pub pipeline: Pipeline<'a>,
    pub body: Vec<Node<'a>>,
    pub otherwise: Vec<Node<'a>>,
}

pub(super) struct Pipeline<'a> {
    /// Those that take its value.
    pub variables: Vec<&'a str>,
    /// It has `:=`, and not `=`.
    pub declares: bool,
    pub commands: Vec<Vec<Term<'a>>>,
}

pub(super) enum Term<'a> {
    Literal(Value),
    Function(&'a str),
    /// Fields of a variable, or of the dot if the variable's name is empty.
    Field(&'a str, Vec<&'a str>),
    Group(Pipeline<'a>, Vec<&'a str>),
}

/// What ended a run of nodes.
#[derive(PartialEq)]
enum Stop {
    Text,
    Else,
    End,
}

pub(super) fn parse(template: &str) -> Result<Vec<Node<'_>>, Failure> {
    match (Parser { rest: template }).nodes(0)? {
        (nodes, Stop::Text) => Ok(nodes),
        _ => Err("its template has an else or end without a block".into()),
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn nodes(&mut self, depth: usize) -> Result<(Vec<Node<'a>>, Stop), Failure> {
        let mut nodes = Vec::new();
        while let Some((text, action)) = self.rest.split_once("{{") {
            let trimmed = action.strip_prefix('-').filter(|it| it.starts_with(char::is_whitespace));
            nodes.push(Node::Text(if trimmed.is_some() { text.trim_ascii_end() } else { text }));
            self.rest = trimmed.unwrap_or(action);
            if self.take("/*") {
                self.rest =
                    self.rest.split_once("*/").ok_or("a comment in its template has no end")?.1;
                self.close()?;
            } else if self.take_word("end") {
                return self.close().map(|()| (nodes, Stop::End));
            } else if self.take_word("else") {
                return Ok((nodes, Stop::Else));
            } else if let Some(block) = self.block(depth)? {
                nodes.push(Node::Block(block));
            } else {
                nodes.push(Node::Action(self.pipeline(depth)?));
                self.close()?;
            }
        }
        nodes.push(Node::Text(std::mem::take(&mut self.rest)));
        Ok((nodes, Stop::Text))
    }

    fn block(&mut self, depth: usize) -> Result<Option<Block<'a>>, Failure> {
        let keywords = [("if", Keyword::If), ("with", Keyword::With), ("range", Keyword::Range)];
        let Some((_, keyword)) = keywords.into_iter().find(|(word, _)| self.take_word(word)) else {
            return Ok(None);
        };
        let pipeline = self.pipeline(depth)?;
        self.close()?;
        let (body, stop) = self.nodes(depth + 1)?;
        let (otherwise, stop) = match stop {
            // `else if` shares the `end` of its block.
            Stop::Else => match self.block(depth + 1)? {
                Some(block) => (vec![Node::Block(block)], Stop::End),
                None => self.close().and_then(|()| self.nodes(depth + 1))?,
            },
            stop => (Vec::new(), stop),
        };
        match stop {
            Stop::End => Ok(Some(Block { keyword, pipeline, body, otherwise })),
            _ => Err("a block in its template has no end".into()),
        }
    }

    fn pipeline(&mut self, depth: usize) -> Result<Pipeline<'a>, Failure> {
        if depth > MAX_NESTING {
            return Err(Failure::uses(&format!("over {MAX_NESTING} levels of nesting")));
        }
        let (start, mut variables) = (self.rest, Vec::new());
        while self.peek("$") && variables.len() < 2 {
            variables.push(self.word());
            self.take(",");
        }
        let declares = self.take(":=");
        if !declares && !self.take("=") {
            (self.rest, variables) = (start, Vec::new());
        }
        let mut commands = Vec::new();
        loop {
            let mut command = vec![self.term(depth)?];
            while !["|", ")", "}}", "-}}"].into_iter().any(|end| self.peek(end)) {
                command.push(self.term(depth)?);
            }
            commands.push(command);
            if !self.take("|") {
                return Ok(Pipeline { variables, declares, commands });
            }
        }
    }

    fn term(&mut self, depth: usize) -> Result<Term<'a>, Failure> {
        let fields = |path: &'a str| path.split('.').filter(|name| !name.is_empty()).collect();
        if self.take("(") {
            let pipeline = self.pipeline(depth + 1)?;
            self.take(")").then_some(()).ok_or("a ( in its template has no )")?;
            let path = if self.rest.starts_with('.') { self.word() } else { "" };
            return Ok(Term::Group(pipeline, fields(path)));
        }
        if self.take("`") {
            let (text, rest) = self.rest.split_once('`').ok_or("a ` in its template has no end")?;
            self.rest = rest;
            return Ok(Term::Literal(text.into()));
        }
        if self.peek("\"") {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter();
            let text = strings.next().and_then(Result::ok);
            self.rest = self.rest.get(strings.byte_offset()..).unwrap_or_default();
            return text
                .map(Term::Literal)
                .ok_or_else(|| Failure::uses("a string that JSON lacks"));
        }
        Ok(match self.word() {
            "" if self.rest.starts_with('\'') => return Err(Failure::uses("a character constant")),
            "" => return Err("an action in its template is malformed or has no }}".into()),
            "nil" => Term::Literal(Value::Null),
            word @ ("true" | "false") => Term::Literal((word == "true").into()),
            word @ ("define" | "template" | "block" | "break" | "continue") => {
                return Err(Failure::uses(word));
            }
            word if word.starts_with(char::is_alphabetic) => Term::Function(word),
            word if word.starts_with(['.', '$']) => {
                let (variable, path) = word.split_once('.').unwrap_or((word, ""));
                Term::Field(variable, fields(path))
            }
            word => Term::Literal(Value::Number(word.parse().map_err(|_| Failure::uses(word))?)),
        })
    }

    fn close(&mut self) -> Result<(), Failure> {
        if self.take("-}}") {
            self.rest = self.rest.trim_ascii_start();
        } else if !self.take("}}") {
            return Err("an action in its template is malformed or has no }}".into());
        }
        Ok(())
    }

    /// A name, a path or a number. Only the last can have a minus.
    fn word(&mut self) -> &'a str {
        let is_part = |at: usize, it: char| {
            it.is_alphanumeric() || "_.$".contains(it) || (at, it) == (0, '-')
        };
        let end = self.rest.char_indices().find(|(at, it)| !is_part(*at, *it));
        let (word, rest) = self.rest.split_at(end.map_or(self.rest.len(), |(at, _)| at));
        self.rest = rest;
        word
    }

    fn peek(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.starts_with(text)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.peek(text);
        self.rest = self.rest.strip_prefix(text).unwrap_or(self.rest);
        is_next
    }

    fn take_word(&mut self, word: &str) -> bool {
        self.peek(word) && (Self { rest: self.rest }).word() == word && self.take(word)
    }
}
