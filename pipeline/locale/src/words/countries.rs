//! The disclaimer that names a country.

use galley_model::Country;

use super::BuiltIn;

pub(super) fn not_available(country: &Country, language: BuiltIn) -> Option<String> {
    let (_, names) = COUNTRIES.iter().find(|(code, _)| *code == country.as_str())?;
    let name = names[language as usize];
    Some(match language {
        BuiltIn::English => format!("Not available in {name}"),
        BuiltIn::German => format!("{name} nicht erhältlich"),
        BuiltIn::French => format!("Non disponible {name}"),
        BuiltIn::Spanish => format!("No disponible en {name}"),
        BuiltIn::Japanese => format!("{name}では販売していません"),
    })
}

/// Articles, and the German and French prepositions, follow no rule, so each name comes with its own.
#[rustfmt::skip]
const COUNTRIES: &[(&str, [&str; 5])] = &[
    ("AE", ["the United Arab Emirates", "In den Vereinigten Arabischen Emiraten", "aux Émirats arabes unis", "los Emiratos Árabes Unidos", "アラブ首長国連邦"]),
    ("AR", ["Argentina", "In Argentinien", "en Argentine", "Argentina", "アルゼンチン"]),
    ("AT", ["Austria", "In Österreich", "en Autriche", "Austria", "オーストリア"]),
    ("AU", ["Australia", "In Australien", "en Australie", "Australia", "オーストラリア"]),
    ("BE", ["Belgium", "In Belgien", "en Belgique", "Bélgica", "ベルギー"]),
    ("BG", ["Bulgaria", "In Bulgarien", "en Bulgarie", "Bulgaria", "ブルガリア"]),
    ("BR", ["Brazil", "In Brasilien", "au Brésil", "Brasil", "ブラジル"]),
    ("CA", ["Canada", "In Kanada", "au Canada", "Canadá", "カナダ"]),
    ("CH", ["Switzerland", "In der Schweiz", "en Suisse", "Suiza", "スイス"]),
    ("CL", ["Chile", "In Chile", "au Chili", "Chile", "チリ"]),
    ("CN", ["China", "In China", "en Chine", "China", "中国"]),
    ("CO", ["Colombia", "In Kolumbien", "en Colombie", "Colombia", "コロンビア"]),
    ("CY", ["Cyprus", "In Zypern", "à Chypre", "Chipre", "キプロス"]),
    ("CZ", ["Czechia", "In Tschechien", "en Tchéquie", "Chequia", "チェコ"]),
    ("DE", ["Germany", "In Deutschland", "en Allemagne", "Alemania", "ドイツ"]),
    ("DK", ["Denmark", "In Dänemark", "au Danemark", "Dinamarca", "デンマーク"]),
    ("EE", ["Estonia", "In Estland", "en Estonie", "Estonia", "エストニア"]),
    ("EG", ["Egypt", "In Ägypten", "en Égypte", "Egipto", "エジプト"]),
    ("ES", ["Spain", "In Spanien", "en Espagne", "España", "スペイン"]),
    ("FI", ["Finland", "In Finnland", "en Finlande", "Finlandia", "フィンランド"]),
    ("FR", ["France", "In Frankreich", "en France", "Francia", "フランス"]),
    ("GB", ["the United Kingdom", "Im Vereinigten Königreich", "au Royaume-Uni", "el Reino Unido", "英国"]),
    ("GR", ["Greece", "In Griechenland", "en Grèce", "Grecia", "ギリシャ"]),
    ("HK", ["Hong Kong", "In Hongkong", "à Hong Kong", "Hong Kong", "香港"]),
    ("HR", ["Croatia", "In Kroatien", "en Croatie", "Croacia", "クロアチア"]),
    ("HU", ["Hungary", "In Ungarn", "en Hongrie", "Hungría", "ハンガリー"]),
    ("ID", ["Indonesia", "In Indonesien", "en Indonésie", "Indonesia", "インドネシア"]),
    ("IE", ["Ireland", "In Irland", "en Irlande", "Irlanda", "アイルランド"]),
    ("IL", ["Israel", "In Israel", "en Israël", "Israel", "イスラエル"]),
    ("IN", ["India", "In Indien", "en Inde", "la India", "インド"]),
    ("IS", ["Iceland", "In Island", "en Islande", "Islandia", "アイスランド"]),
    ("IT", ["Italy", "In Italien", "en Italie", "Italia", "イタリア"]),
    ("JP", ["Japan", "In Japan", "au Japon", "Japón", "日本"]),
    ("KR", ["South Korea", "In Südkorea", "en Corée du Sud", "Corea del Sur", "韓国"]),
    ("LI", ["Liechtenstein", "In Liechtenstein", "au Liechtenstein", "Liechtenstein", "リヒテンシュタイン"]),
    ("LT", ["Lithuania", "In Litauen", "en Lituanie", "Lituania", "リトアニア"]),
    ("LU", ["Luxembourg", "In Luxemburg", "au Luxembourg", "Luxemburgo", "ルクセンブルク"]),
    ("LV", ["Latvia", "In Lettland", "en Lettonie", "Letonia", "ラトビア"]),
    ("MA", ["Morocco", "In Marokko", "au Maroc", "Marruecos", "モロッコ"]),
    ("MT", ["Malta", "In Malta", "à Malte", "Malta", "マルタ"]),
    ("MX", ["Mexico", "In Mexiko", "au Mexique", "México", "メキシコ"]),
    ("MY", ["Malaysia", "In Malaysia", "en Malaisie", "Malasia", "マレーシア"]),
    ("NL", ["the Netherlands", "In den Niederlanden", "aux Pays-Bas", "los Países Bajos", "オランダ"]),
    ("NO", ["Norway", "In Norwegen", "en Norvège", "Noruega", "ノルウェー"]),
    ("NZ", ["New Zealand", "In Neuseeland", "en Nouvelle-Zélande", "Nueva Zelanda", "ニュージーランド"]),
    ("PE", ["Peru", "In Peru", "au Pérou", "Perú", "ペルー"]),
    ("PH", ["the Philippines", "Auf den Philippinen", "aux Philippines", "Filipinas", "フィリピン"]),
    ("PL", ["Poland", "In Polen", "en Pologne", "Polonia", "ポーランド"]),
    ("PT", ["Portugal", "In Portugal", "au Portugal", "Portugal", "ポルトガル"]),
    ("RO", ["Romania", "In Rumänien", "en Roumanie", "Rumanía", "ルーマニア"]),
    ("RS", ["Serbia", "In Serbien", "en Serbie", "Serbia", "セルビア"]),
    ("RU", ["Russia", "In Russland", "en Russie", "Rusia", "ロシア"]),
    ("SA", ["Saudi Arabia", "In Saudi-Arabien", "en Arabie saoudite", "Arabia Saudí", "サウジアラビア"]),
    ("SE", ["Sweden", "In Schweden", "en Suède", "Suecia", "スウェーデン"]),
    ("SG", ["Singapore", "In Singapur", "à Singapour", "Singapur", "シンガポール"]),
    ("SI", ["Slovenia", "In Slowenien", "en Slovénie", "Eslovenia", "スロベニア"]),
    ("SK", ["Slovakia", "In der Slowakei", "en Slovaquie", "Eslovaquia", "スロバキア"]),
    ("TH", ["Thailand", "In Thailand", "en Thaïlande", "Tailandia", "タイ"]),
    ("TR", ["Türkiye", "In der Türkei", "en Turquie", "Turquía", "トルコ"]),
    ("TW", ["Taiwan", "In Taiwan", "à Taïwan", "Taiwán", "台湾"]),
    ("UA", ["Ukraine", "In der Ukraine", "en Ukraine", "Ucrania", "ウクライナ"]),
    ("US", ["the United States", "In den USA", "aux États-Unis", "Estados Unidos", "米国"]),
    ("VN", ["Vietnam", "In Vietnam", "au Viêt Nam", "Vietnam", "ベトナム"]),
    ("ZA", ["South Africa", "In Südafrika", "en Afrique du Sud", "Sudáfrica", "南アフリカ"]),
];
