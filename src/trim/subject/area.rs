//! A part of the project that a text can be about.

/// A folder, by its name from the project's root, or a kind of file.
pub enum Area {
    Folder(String),
    /// The files that match these globs. The name is fit for a rule's file.
    Kind {
        name: String,
        globs: Vec<String>,
    },
}
