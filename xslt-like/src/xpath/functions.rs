//! The functions that exist, with their arguments and results.

use super::ast::Type;
use crate::name::{EXSLT_NAMESPACE, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Boolean,
    Ceiling,
    Concat,
    Contains,
    Count,
    Current,
    False,
    Floor,
    Id,
    Lang,
    Last,
    LocalName,
    Name,
    NamespaceUri,
    NormalizeSpace,
    Not,
    Number,
    Position,
    Round,
    StartsWith,
    String,
    StringLength,
    Substring,
    SubstringAfter,
    SubstringBefore,
    Sum,
    Translate,
    True,
}

/// The functions that need a stylesheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostFunction {
    Document,
    ElementAvailable,
    FormatNumber,
    FunctionAvailable,
    GenerateId,
    Key,
    NodeSet,
    ObjectType,
    SystemProperty,
    UnparsedEntityUri,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Core(Function),
    Host(HostFunction),
}

/// A name, what it calls, and the least and the most arguments.
pub type Signature = (&'static str, Callee, usize, usize);

pub const STANDARD: &[Signature] = {
    use Callee::{Core, Host};
    &[
        ("boolean", Core(Function::Boolean), 1, 1),
        ("ceiling", Core(Function::Ceiling), 1, 1),
        ("concat", Core(Function::Concat), 2, usize::MAX),
        ("contains", Core(Function::Contains), 2, 2),
        ("count", Core(Function::Count), 1, 1),
        ("current", Core(Function::Current), 0, 0),
        ("document", Host(HostFunction::Document), 1, 2),
        ("element-available", Host(HostFunction::ElementAvailable), 1, 1),
        ("false", Core(Function::False), 0, 0),
        ("floor", Core(Function::Floor), 1, 1),
        ("format-number", Host(HostFunction::FormatNumber), 2, 3),
        ("function-available", Host(HostFunction::FunctionAvailable), 1, 1),
        ("generate-id", Host(HostFunction::GenerateId), 0, 1),
        ("id", Core(Function::Id), 1, 1),
        ("key", Host(HostFunction::Key), 2, 2),
        ("lang", Core(Function::Lang), 1, 1),
        ("last", Core(Function::Last), 0, 0),
        ("local-name", Core(Function::LocalName), 0, 1),
        ("name", Core(Function::Name), 0, 1),
        ("namespace-uri", Core(Function::NamespaceUri), 0, 1),
        ("normalize-space", Core(Function::NormalizeSpace), 0, 1),
        ("not", Core(Function::Not), 1, 1),
        ("number", Core(Function::Number), 0, 1),
        ("position", Core(Function::Position), 0, 0),
        ("round", Core(Function::Round), 1, 1),
        ("starts-with", Core(Function::StartsWith), 2, 2),
        ("string", Core(Function::String), 0, 1),
        ("string-length", Core(Function::StringLength), 0, 1),
        ("substring", Core(Function::Substring), 2, 3),
        ("substring-after", Core(Function::SubstringAfter), 2, 2),
        ("substring-before", Core(Function::SubstringBefore), 2, 2),
        ("sum", Core(Function::Sum), 1, 1),
        ("system-property", Host(HostFunction::SystemProperty), 1, 1),
        ("translate", Core(Function::Translate), 3, 3),
        ("true", Core(Function::True), 0, 0),
        ("unparsed-entity-uri", Host(HostFunction::UnparsedEntityUri), 1, 1),
    ]
};

const EXSLT: &[Signature] = &[
    ("node-set", Callee::Host(HostFunction::NodeSet), 1, 1),
    ("object-type", Callee::Host(HostFunction::ObjectType), 1, 1),
];

pub fn function_named(name: &Name) -> Option<Signature> {
    let library = match name.uri.as_str() {
        "" => STANDARD,
        EXSLT_NAMESPACE => EXSLT,
        _ => return None,
    };
    library.iter().find(|signature| signature.0 == name.local).copied()
}

impl Callee {
    /// Whether the argument at `index` must be a node-set.
    pub fn needs_nodes(self, index: usize) -> bool {
        use Function::{Count, LocalName, Name, NamespaceUri, Sum};
        matches!(
            (self, index),
            (
                Self::Core(Count | LocalName | Name | NamespaceUri | Sum)
                    | Self::Host(HostFunction::GenerateId),
                0
            ) | (Self::Host(HostFunction::Document), 1)
        )
    }
}

impl Function {
    #[inline]
    pub fn result_type(self) -> Type {
        use Function::*;
        match self {
            Boolean | Contains | False | Lang | Not | StartsWith | True => Type::Boolean,
            Ceiling | Count | Floor | Last | Number | Position | Round | StringLength | Sum => Type::Number,
            Current | Id => Type::Nodes,
            Concat | LocalName | Name | NamespaceUri | NormalizeSpace | String | Substring
            | SubstringAfter | SubstringBefore | Translate => Type::String,
        }
    }
}

impl HostFunction {
    pub fn result_type(self) -> Type {
        match self {
            Self::Document | Self::Key | Self::NodeSet => Type::Nodes,
            Self::ElementAvailable | Self::FunctionAvailable => Type::Boolean,
            Self::FormatNumber | Self::GenerateId | Self::ObjectType | Self::UnparsedEntityUri => {
                Type::String
            }
            Self::SystemProperty => Type::Any,
        }
    }
}
