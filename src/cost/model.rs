//! Tells which model an id means, whichever provider spelled it.
//!
//! The client takes the first of `--model`, `ANTHROPIC_MODEL` and the `model` setting. With none,
//! or with `default`, it takes `ANTHROPIC_DEFAULT_MODEL`, or else `opus`. This was observed with an
//! API key.

/// The model that client 2.1.358 uses when nothing chooses another.
pub const DEFAULT: &str = "claude-opus-5-6";

/// The client's names for its newest models, each with its model and the variable that changes it.
const ALIASES: [(&str, &str, &str); 6] = [
    ("opus", DEFAULT, "ANTHROPIC_DEFAULT_OPUS_MODEL"),
    ("best", DEFAULT, "ANTHROPIC_DEFAULT_OPUS_MODEL"),
    ("sonnet", "claude-sonnet-5-6", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
    // Opus only makes the plans; Sonnet does the work.
    ("opusplan", "claude-sonnet-5-6", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
    ("haiku", "claude-haiku-5-5", "ANTHROPIC_DEFAULT_HAIKU_MODEL"),
    ("fable", "claude-fable-5-2", "ANTHROPIC_DEFAULT_FABLE_MODEL"),
];

/// After an id or an alias, this asks for the window of a million tokens.
pub const MILLION_SUFFIX: &str = "[1m]";

const FAMILIES: [&str; 5] = ["opus", "sonnet", "haiku", "fable", "mythos"];

/// How many more tokens the vocabulary of Opus 4.7 and later needs than the one before it.
const VOCABULARY_RATIO: f64 = 1.40;

/// The id of the model that the client would use, given its `--model`, its `model` setting and a
/// way to look up its variables.
pub fn chosen(
    flag: Option<&str>,
    setting: Option<&str>,
    variable: impl Fn(&str) -> Option<String>,
) -> String {
    let from_variable = variable("ANTHROPIC_MODEL");
    let default = variable("ANTHROPIC_DEFAULT_MODEL");
    let mut names = [flag, from_variable.as_deref(), setting].into_iter().flatten().map(str::trim);
    let name = match names.find(|name| !name.is_empty()) {
        Some(name) if !name.eq_ignore_ascii_case("default") => name,
        _ => default.as_deref().filter(|name| !name.is_empty()).unwrap_or("opus"),
    };
    let lower_case = name.to_ascii_lowercase();
    let bare = lower_case.trim_end_matches(MILLION_SUFFIX);
    let Some((_, newest, changed_by)) = ALIASES.iter().find(|(alias, ..)| *alias == bare) else {
        return name.to_owned();
    };
    let id = variable(changed_by).filter(|id| !id.is_empty()).unwrap_or((*newest).to_owned());
    if bare == lower_case || id.ends_with(MILLION_SUFFIX) { id } else { id + MILLION_SUFFIX }
}

/// A model, with what its id tells about its price and its vocabulary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// `opus-5-5` for every spelling of that model; an unknown id in lower case.
    pub key: String,
    /// The id as it was given, in lower case.
    pub(super) id: String,
    older_vocabulary: bool,
    /// From Claude 4.5 on, a cloud's regional endpoints cost more than its global one.
    pub(super) has_regional_price: bool,
}

impl Model {
    /// Understands API, Bedrock and Vertex ids, snapshot dates and the `[1m]` suffix.
    pub fn new(id: &str) -> Self {
        let id = id.to_ascii_lowercase();
        let words: Vec<_> = id.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        let Some(at) = words.iter().position(|word| FAMILIES.contains(word)) else {
            return Self {
                key: id.clone(),
                id,
                older_vocabulary: false,
                has_regional_price: false,
            };
        };
        let number = |word: &&str| word.parse::<u8>().ok().filter(|_| word.len() <= 2);
        let mut version: Vec<_> = words[at + 1..].iter().map_while(number).take(2).collect();
        if version.is_empty() {
            // Until Claude 4 the version came first: claude-3-5-sonnet.
            version = words[..at].iter().rev().map_while(number).take(2).collect();
            version.reverse();
        }
        if version.get(1) == Some(&0) {
            version.pop();
        }
        let key = version.iter().fold(words[at].to_owned(), |key, part| format!("{key}-{part}"));
        Self {
            key,
            id,
            older_vocabulary: !version.is_empty() && version.as_slice() < &[4, 7][..],
            has_regional_price: version.as_slice() >= &[4, 5][..],
        }
    }

    /// Whether this is a Bedrock id other than that of the global endpoint.
    pub(super) fn is_bedrock_regional(&self) -> bool {
        self.id.contains("anthropic.claude-") && !self.id.contains("global.anthropic.")
    }

    /// Whether this is a Vertex id, which does not tell its endpoint.
    pub(super) fn is_vertex(&self) -> bool {
        self.id.contains('@')
    }

    /// Whether a provider spells a model in this way, unlike a gateway's alias or an ARN.
    pub(super) fn is_standard_id(&self) -> bool {
        let is_bedrock = self.id.contains("anthropic.claude-") && !self.id.contains('/');
        is_bedrock || self.id.starts_with("claude-")
    }

    /// Whether [`Self::scale`] estimates, because this model's vocabulary is not at hand.
    pub fn is_estimated(&self) -> bool {
        self.older_vocabulary
    }

    /// This model's tokens for a text of `tokens` in the current vocabulary.
    pub fn scale(&self, tokens: u64) -> u64 {
        if self.older_vocabulary {
            (tokens as f64 / VOCABULARY_RATIO).round() as u64
        } else {
            tokens
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_maps_to_its_model() {
        for (id, key) in [
            ("claude-opus-5-5[1m]", "opus-5-5"),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "sonnet-4-5"),
            ("claude-haiku-4-5@20251001", "haiku-4-5"),
            ("claude-opus-4-20250514", "opus-4"),
            ("claude-opus-4-0", "opus-4"),
            ("anthropic.claude-opus-5-v1:0", "opus-5"),
            ("claude-3-5-sonnet-20241022", "sonnet-3-5"),
            ("Local-LLM", "local-llm"),
        ] {
            assert_eq!(Model::new(id).key, key, "{id}");
        }
    }

    #[test]
    fn models_before_opus_4_7_need_fewer_tokens() {
        assert_eq!(Model::new("claude-sonnet-4-6").scale(1400), 1000);
        assert_eq!(Model::new("claude-opus-4-7").scale(1400), 1400);
        assert_eq!(Model::new("claude-sonnet-5").scale(1400), 1400);
    }
}
