//! What the viewer asks on its last line, and the typing of the answer.
//!
//! Every answer ends with Enter, so that the rest of a word such as "yes" is never taken for keys.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use indicatif::HumanDuration;

use super::stage::Saving;

pub(super) enum Question {
    Generation,
    State,
    View,
    Replace(Saving),
    /// Whether to lose this much stepping, by going back to a generation or else by quitting.
    Lose(Duration, Option<u64>),
}

pub(super) struct Prompt {
    pub question: Question,
    text: String,
}

/// What a key has done to a prompt.
pub(super) enum Typing {
    GoesOn,
    Entered,
    Cancelled,
}

impl Prompt {
    pub fn new(question: Question) -> Self {
        Self { question, text: String::new() }
    }

    pub fn press(&mut self, key: KeyEvent) -> Typing {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, has_control) {
            // Esc and a key right after it arrive as Alt.
            _ if key.modifiers.contains(KeyModifiers::ALT) => return Typing::Cancelled,
            (KeyCode::Esc, _) => return Typing::Cancelled,
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Typing::Entered,
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(self.text.pop()),
            (KeyCode::Char('u' | 'w'), true) => self.text.clear(),
            (KeyCode::Char(character), false) => self.text.push(character),
            _ => {}
        }
        Typing::GoesOn
    }

    /// Takes only the first line, and waits for Enter.
    pub fn paste(&mut self, text: &str) {
        self.text.extend(text.chars().take_while(|character| !character.is_control()));
    }

    /// What was typed, or else the default.
    pub fn answer(&self) -> &str {
        Some(self.text.trim()).filter(|text| !text.is_empty()).unwrap_or(self.default())
    }

    pub fn is_yes(&self) -> bool {
        ["y", "yes"].iter().any(|yes| yes.eq_ignore_ascii_case(self.answer()))
    }

    fn default(&self) -> &'static str {
        match self.question {
            Question::Generation => "+0",
            Question::State => "gen-{}.lgrid",
            Question::View => "view-{}.png",
            Question::Replace(_) | Question::Lose(..) => "n",
        }
    }

    /// As it is shown in this `generation`.
    pub fn line(&self, generation: u64) -> String {
        let default = self.default().replace("{}", &generation.to_string());
        let question = match &self.question {
            Question::Generation => "Go to generation (such as 1e6, or +100):".into(),
            Question::State => format!("Save the state as [{default}]:"),
            Question::View => format!("Save the view as [{default}]:"),
            Question::Replace(saving) => format!("Replace {}? [y/N]", saving.name),
            Question::Lose(time, target) => format!(
                "{}, and lose {} of unsaved stepping? [y/N]",
                if target.is_some() { "Go back" } else { "Quit" },
                HumanDuration(*time)
            ),
        };
        format!("{question} {}_", self.text)
    }
}
