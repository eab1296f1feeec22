//! Dates as each language writes them out, after the long patterns of CLDR.
//!
//! The patterns are listed here because ICU's formatter of dates, with its calendars, takes long to compile.

use chrono::Datelike;
use galley_model::{Date, Language, Text};

use crate::Phrases;

/// The phrase that replaces a language's pattern.
const PATTERN_KEY: &str = "date.pattern";
/// The phrase that replaces the names of the months. It has all twelve, with commas between them.
const MONTHS_KEY: &str = "date.months";
/// The regions whose English puts the month first.
const MONTH_FIRST: [&str; 12] = ["US", "CA", "PH", "AS", "BI", "GU", "JP", "MH", "MP", "PR", "UM", "VI"];

const DAY_MONTH: &str = "{day}\u{a0}{month} {year}";
const DAY_POINT_MONTH: &str = "{day}.\u{a0}{month} {year}";
const DAY_OF_MONTH: &str = "{day}\u{a0}de {month} de {year}";

/// The pattern and the months of each language. The months are in the case that follows a day.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str, &str); 27] = [
    ("ar", DAY_MONTH,
        "يناير,فبراير,مارس,أبريل,مايو,يونيو,يوليو,أغسطس,سبتمبر,أكتوبر,نوفمبر,ديسمبر"),
    ("cs", DAY_POINT_MONTH,
        "ledna,února,března,dubna,května,června,července,srpna,září,října,listopadu,prosince"),
    ("da", DAY_POINT_MONTH,
        "januar,februar,marts,april,maj,juni,juli,august,september,oktober,november,december"),
    ("de", DAY_POINT_MONTH,
        "Januar,Februar,März,April,Mai,Juni,Juli,August,September,Oktober,November,Dezember"),
    ("de-AT", DAY_POINT_MONTH,
        "Jänner,Februar,März,April,Mai,Juni,Juli,August,September,Oktober,November,Dezember"),
    ("el", DAY_MONTH,
        "Ιανουαρίου,Φεβρουαρίου,Μαρτίου,Απριλίου,Μαΐου,Ιουνίου,Ιουλίου,Αυγούστου,Σεπτεμβρίου,Οκτωβρίου,Νοεμβρίου,Δεκεμβρίου"),
    ("en", DAY_MONTH,
        "January,February,March,April,May,June,July,August,September,October,November,December"),
    ("es", DAY_OF_MONTH,
        "enero,febrero,marzo,abril,mayo,junio,julio,agosto,septiembre,octubre,noviembre,diciembre"),
    ("fi", DAY_POINT_MONTH,
        "tammikuuta,helmikuuta,maaliskuuta,huhtikuuta,toukokuuta,kesäkuuta,heinäkuuta,elokuuta,syyskuuta,lokakuuta,marraskuuta,joulukuuta"),
    ("fr", DAY_MONTH,
        "janvier,février,mars,avril,mai,juin,juillet,août,septembre,octobre,novembre,décembre"),
    ("he", "{day}\u{a0}ב{month} {year}",
        "ינואר,פברואר,מרץ,אפריל,מאי,יוני,יולי,אוגוסט,ספטמבר,אוקטובר,נובמבר,דצמבר"),
    ("hu", "{year}. {month}\u{a0}{day}.",
        "január,február,március,április,május,június,július,augusztus,szeptember,október,november,december"),
    ("it", DAY_MONTH,
        "gennaio,febbraio,marzo,aprile,maggio,giugno,luglio,agosto,settembre,ottobre,novembre,dicembre"),
    ("ja", "{year}年{m}月{day}日", ""),
    ("ko", "{year}년 {m}월 {day}일", ""),
    ("nb", DAY_POINT_MONTH,
        "januar,februar,mars,april,mai,juni,juli,august,september,oktober,november,desember"),
    ("nl", DAY_MONTH,
        "januari,februari,maart,april,mei,juni,juli,augustus,september,oktober,november,december"),
    ("no", DAY_POINT_MONTH,
        "januar,februar,mars,april,mai,juni,juli,august,september,oktober,november,desember"),
    ("pl", DAY_MONTH,
        "stycznia,lutego,marca,kwietnia,maja,czerwca,lipca,sierpnia,września,października,listopada,grudnia"),
    ("pt", DAY_OF_MONTH,
        "janeiro,fevereiro,março,abril,maio,junho,julho,agosto,setembro,outubro,novembro,dezembro"),
    ("ro", DAY_MONTH,
        "ianuarie,februarie,martie,aprilie,mai,iunie,iulie,august,septembrie,octombrie,noiembrie,decembrie"),
    ("ru", "{day}\u{a0}{month} {year}\u{a0}г.",
        "января,февраля,марта,апреля,мая,июня,июля,августа,сентября,октября,ноября,декабря"),
    ("sk", DAY_POINT_MONTH,
        "januára,februára,marca,apríla,mája,júna,júla,augusta,septembra,októbra,novembra,decembra"),
    ("sv", DAY_MONTH,
        "januari,februari,mars,april,maj,juni,juli,augusti,september,oktober,november,december"),
    ("tr", DAY_MONTH,
        "Ocak,Şubat,Mart,Nisan,Mayıs,Haziran,Temmuz,Ağustos,Eylül,Ekim,Kasım,Aralık"),
    ("uk", "{day}\u{a0}{month} {year}\u{a0}р.",
        "січня,лютого,березня,квітня,травня,червня,липня,серпня,вересня,жовтня,листопада,грудня"),
    ("zh", "{year}年{m}月{day}日", ""),
];

/// Writes dates in one language.
#[derive(Clone, Debug)]
pub struct DateFormat {
    pattern: Text,
    months: Vec<Text>,
}

impl DateFormat {
    /// Returns `None` if neither Galley nor the project's phrases say how the language writes a date.
    pub fn new(language: &Language, phrases: &Phrases) -> Option<Self> {
        let region = language.as_str().split('-').skip(1).find(|it| it.len() == 2 || it.len() == 3);
        let regional = region.map(|region| format!("{}-{region}", language.primary()));
        let find = |tag: &str| LANGUAGES.iter().find(|(known, ..)| *known == tag);
        let built_in = regional.and_then(|tag| find(&tag)).or_else(|| find(language.primary()));
        let is_month_first = language.primary() == "en" && region.is_none_or(|it| MONTH_FIRST.contains(&it));
        let pattern =
            if is_month_first { Some("{month}\u{a0}{day}, {year}") } else { built_in.map(|it| it.1) };

        let own = |key| phrases.get(key).filter(|_| !phrases.is_fallback(key));
        let pattern = own(PATTERN_KEY).or(pattern)?;
        let months = own(MONTHS_KEY).or(built_in.map(|it| it.2)).unwrap_or_default();
        let months = Vec::from_iter(months.split(',').map(|name| Text::from(name.trim())));
        (months.len() == 12 || !pattern.contains("{month}")).then(|| Self { pattern: pattern.into(), months })
    }

    pub fn format(&self, date: Date) -> Text {
        let month = self.months.get(date.month0() as usize).map_or("", Text::as_str);
        let numbers = [
            ("{year}", date.year().to_string()),
            ("{m}", date.month().to_string()),
            ("{mm}", format!("{:02}", date.month())),
            ("{day}", date.day().to_string()),
            ("{dd}", format!("{:02}", date.day())),
        ];
        let filled = numbers.iter().fold(self.pattern.to_string(), |text, (name, it)| text.replace(name, it));
        filled.replace("{month}", month).into()
    }
}
