//! What the names of HTML's elements and attributes say before any parsing. All names are in lower case.

/// What it means for an element's end tag to be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It never has one.
    Void,
    /// Authors often leave it out.
    Optional,
    Required,
    /// Its content does not show, so it would hide all that follows.
    HidesContent,
    /// Its content is not read as HTML, so it would swallow all that follows.
    RawText,
}

/// None for a name that HTML, SVG and MathML do not have, as far as descriptions use them.
pub fn ending(element: &str) -> Option<Ending> {
    Some(match element {
        "area" | "base" | "basefont" | "br" | "col" | "embed" | "hr" | "img" | "input" | "link" | "meta"
        | "param" | "source" | "track" | "wbr" => Ending::Void,
        "p" | "li" | "dd" | "dt" | "td" | "th" | "tr" | "thead" | "tbody" | "tfoot" | "colgroup"
        | "option" | "optgroup" | "rp" | "rt" | "html" | "head" | "body" => Ending::Optional,
        "audio" | "canvas" | "datalist" | "dialog" | "select" | "svg" | "template" | "video" | "xml" => {
            Ending::HidesContent
        }
        "iframe" | "noembed" | "noframes" | "noscript" | "script" | "style" | "textarea" | "title"
        | "xmp" => Ending::RawText,
        "a" | "abbr" | "acronym" | "address" | "article" | "aside" | "b" | "bdi" | "bdo" | "big"
        | "blink" | "blockquote" | "button" | "caption" | "center" | "cite" | "code" | "del" | "details"
        | "dfn" | "dir" | "div" | "dl" | "em" | "fieldset" | "figcaption" | "figure" | "font" | "footer"
        | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "i" | "ins" | "kbd"
        | "label" | "legend" | "main" | "map" | "mark" | "marquee" | "math" | "menu" | "nav" | "nobr"
        | "object" | "ol" | "picture" | "pre" | "q" | "ruby" | "s" | "samp" | "section" | "small"
        | "span" | "strike" | "strong" | "sub" | "summary" | "sup" | "table" | "time" | "tt" | "u" | "ul"
        | "var" => Ending::Required,
        _ => return None,
    })
}

/// Whether a browser puts the element on lines of its own.
pub fn is_block(element: &str) -> bool {
    matches!(
        element,
        "address"
            | "article"
            | "aside"
            | "blockquote"
            | "caption"
            | "center"
            | "dd"
            | "details"
            | "dialog"
            | "dir"
            | "div"
            | "dl"
            | "dt"
            | "fieldset"
            | "figcaption"
            | "figure"
            | "footer"
            | "form"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "header"
            | "hgroup"
            | "hr"
            | "legend"
            | "li"
            | "main"
            | "menu"
            | "nav"
            | "ol"
            | "option"
            | "p"
            | "pre"
            | "section"
            | "summary"
            | "table"
            | "textarea"
            | "tr"
            | "ul"
            | "xmp"
    )
}

/// Whether the element has to be inside a `table`.
pub fn is_table_part(element: &str) -> bool {
    matches!(element, "tr" | "td" | "th" | "thead" | "tbody" | "tfoot")
}

/// Whether real tags have the attribute without a value. Other bare words are a sign of prose.
pub fn stands_alone(attribute: &str) -> bool {
    const NAMES: &str = "allowfullscreen alt async autoplay border checked class compact controls defer disabled \
        download hidden itemscope loop muted noshade nowrap open reversed selected style";
    attribute.starts_with("data-") || NAMES.split(' ').any(|name| name == attribute)
}
