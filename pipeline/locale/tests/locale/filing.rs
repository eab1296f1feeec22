//! Each list is in its right order, with `; ` between its names.

use galley_locale::Filing;
use galley_model::FilingOrder::{self, Alphabetical, Cas, Chemical, Hill};
use proptest::prelude::*;

fn filing(language: &str, order: FilingOrder) -> Filing {
    Filing::new(&language.parse().unwrap(), order)
}

/// Keys that strictly ascend sort the same from any shuffle.
#[track_caller]
fn assert_order(language: &str, order: FilingOrder, list: &str) {
    let (filing, names) = (filing(language, order), Vec::from_iter(list.split("; ")));
    for pair in names.windows(2) {
        assert!(filing.key(pair[0]) < filing.key(pair[1]), "`{}` must file before `{}`", pair[0], pair[1]);
    }
}

fn headings(language: &str, order: FilingOrder, list: &str) -> String {
    let filing = filing(language, order);
    Vec::from_iter(list.split("; ").map(|name| filing.heading(name).unwrap_or("-".into()))).join(" ")
}

#[test]
fn chemical_names_file_letter_by_letter() {
    let list = "Acetic acid; Acetone; N-Acetyl-L-cysteine; L-Alanine; 2-Aminoethanol; 1-Bromobutane; \
        2-Bromobutane; 1-Bromo-4-chlorobenzene; 1-Butanol; 2-Butanol; tert-Butanol; cis-2-Butene; trans-2-Butene; \
        Butylamine; sec-Butylamine; tert-Butylamine; trans-Cinnamic acid; Cisplatin; Cyclohexane; \
        1,2-Dichloroethane; 2,4-Dimethylaniline; N,N-Dimethylformamide; Dimethyl sulfoxide; Ethanol; \
        D-(+)-Glucose; Isobutanol; (R)-(+)-Limonene; (S)-(-)-Limonene; Neopentane; α-Pinene; β-Pinene";
    for language in ["en", "de", "fr", "es", "ja"] {
        assert_order(language, Chemical, list);
    }
    assert_order("en", Chemical, &list.to_lowercase());
    assert_order("en", Chemical, &list.replace('-', "\u{2011}"));
}

#[test]
fn locants_and_descriptors_are_passed_over_anywhere_in_a_name() {
    let tokens = "2,4'-; 2,4′-; 6H-; [a]; N,N-; N,N'-; O-; n-; sec-; tert-; o-; m-; p-; cis-; trans-; meso-; D-; \
        L-; DL-; (R)-; (S)-; (E)-; (Z)-; (+)-; (-)-; (±)-; (2R,3S)-; (4aR,8aS)-; α-; ω-; alpha-; beta-; Gamma-";
    for token in tokens.split("; ") {
        assert_order("en", Chemical, &format!("Kb; {token}Kb; Kba"));
        assert_order("en", Chemical, &format!("Kb-kb; Kb-{token}kb; Kbkba"));
    }
}

#[test]
fn other_prefixes_and_words_that_only_look_like_descriptors_count() {
    let list = "Isopropanol; Cyclohexane; Neopentane; Bis(2-ethylhexyl) adipate; Diethyl ether; Triethylamine; \
        Cisplatin; Transferrin; Secobarbital; Betaine; Mesoxalic acid; Omega-3";
    assert_eq!(headings("en", Chemical, list), "I C N B D T C T S B M O");
    assert_order("en", Chemical, "Vitamin B12; Vitamin C; Vitamin D; Vitamin D-3; Vitamin E");
}

#[test]
fn ties_go_by_what_was_passed_over_with_numbers_as_numbers() {
    assert_order("en", Chemical, "Decanol; 1-Decanol; 2-Decanol; 10-Decanol; n-Decanol");
    assert_order("en", Chemical, "2,2'-Bipyridine; 2,4'-Bipyridine; 4,4'-Bipyridine");
    assert_order("en", Chemical, "alpha-Pinene; β-Pinene; gamma-Pinene; δ-Pinene");
}

#[test]
fn a_name_with_no_letters_files_first_under_no_heading() {
    assert_order("en", Chemical, "9; 1080; Abietic acid");
    assert_eq!(headings("en", Chemical, "1080; ; (+)"), "- - -");
}

#[test]
fn formulas_file_in_hill_order() {
    let list = "AgNO3; Al2O3; BF3; BaCl2; BrH; CCl4; CHCl3; CH2Cl2; CH2O; CH4; CH4O; CO2; C2HCl3; C2H4O2; C2H6; \
        C2H6O; C6H6; C6H12O6; C10H8; CaCl2; ClH; ClNa; CoO; HNO3; H2O; H2O4S; H3N; O2Si";
    assert_order("en", Hill, list);
    assert_order("en", Hill, "Fe; Fe2+; Fe3+; FeO; Zr; a mixture; Unspecified");
}

#[test]
fn a_formula_typed_another_way_files_as_its_hill_form() {
    for list in [
        "ClN; NaCl; ClNaO",
        "C2H4O; CH3COOH; C2H4O3",
        "C3H6; (CH3)2CO; C3H6O2",
        "CuH10O9; CuSO4·5H2O; CuH10O9S2",
        "CuH10O9; CuSO4.5H2O; CuH10O9S2",
        "C6FeK4N5; K4[Fe(CN)6]; C6FeK4N7",
        "H2O4; H₂SO₄; H2O4S2",
    ] {
        assert_order("en", Hill, list);
    }
}

#[test]
fn cas_numbers_file_as_numbers() {
    assert_order("en", Cas, "50-00-0; 64-17-5; 75-09-2; 100-41-4; 1310-73-2; 7732-18-5; 10043-35-3; none");
}

#[test]
fn alphabetical_order_has_digits_as_numbers() {
    assert_order("en", Alphabetical, "2 mm; 10 mm; bolt M8; Bolt M10; Nut");
}

#[test]
fn quantities_in_names_file_by_size() {
    for list in [
        "Cable 0.75 mm²; Cable 1 mm²; Cable 1.25 mm²; Cable 1.5 mm²; Cable 10 mm²; Cable tie",
        "Jar 50 g; Jar 100 g; Jar 1 lb; Jar 1 kg; Jar 1,500 g",
        "Pipe 3/8\"; Pipe ½\"; Pipe 3/4\"; Pipe 1\"; Pipe 1 1/4\"; Pipe 1-1/2\"; Pipe 2\"",
        "Cap 0.5 pF; Cap 10 pF; Cap 4n7; Cap 100 nF; Cap 1 µF",
        "Bolt M2; Bolt M2.5; Bolt M8x1.25; Bolt M8x1.5; Bolt M10",
        "Tool 1.2.9; Tool 1.2.10; Tool 1.10.1",
        "Model 5A; Model 5B; Model 5W; Model 6 B; Model 7 A",
        "1,2-Diol; 1,10-Diol; 3 in 1; 4 Seasons",
        "Part 7; Part 123456789012345678901234567890123",
    ] {
        assert_order("en", Alphabetical, list);
    }
    assert_order("de", Alphabetical, "Glas 0,25 l; Glas 0,5 l; Glas 750 ml; Glas 1,125 l; Glas 1.500 ml");
    assert_order("en", Chemical, "Acid 0.05 M; Acid 0.1 M; Acid 1 M; Acid 1.25 M; Acid 1.5 M");
    let filing = filing("en", Alphabetical);
    assert!(
        filing.code_key("7.9") < filing.code_key("7.10")
            && filing.code_key("A-1L") < filing.code_key("A-5ML")
    );
}

#[test]
fn chinese_files_under_pinyin_letters_or_counts_of_strokes() {
    let list = "3M; 安全帽; 扳手; Bit; 电池; 螺丝; LED; 钻头";
    for order in [Alphabetical, Chemical] {
        assert_order("zh", order, &list[4..]);
        assert_eq!(headings("zh", order, &list[4..]), "A B B D L L Z");
    }
    assert_order("zh-CN", Alphabetical, list);
    assert_order("zh-TW", Alphabetical, "刀; 扳手; 電池");
    assert_eq!(headings("zh-TW", Alphabetical, "刀; 扳手; 電池"), "2劃 7劃 13劃");
}

#[test]
fn each_language_has_its_own_alphabet() {
    for (language, list, expected) in [
        ("es", "nube; ñame; óxido", "N Ñ O"),
        ("en", "ñame; nube; óxido", "N N O"),
        ("en", "Ångström; Argon; Übergang; Yttrium;  Zinc; пример", "A A U Y Z П"),
        ("de", "Äther; Azid; Öl; Ozon", "A A O O"),
        ("sv", "Zink; Ånga; Äter; Öl", "Z Å Ä Ö"),
        ("da", "Zink; Æter; Øl; Ål", "Z Æ Ø Å"),
        ("cs", "Cín; Čpavek; Hliník; Chlor; Indium", "C Č H CH I"),
    ] {
        for order in [Alphabetical, Chemical] {
            assert_order(language, order, list);
            assert_eq!(headings(language, order, list), expected, "{language}");
        }
    }
}

#[test]
fn japanese_files_by_its_reading_under_the_rows_of_kana() {
    let list =
        "あえん; アセトン; 2-アミノエタノール; あんそくこうさん; エタノール; えんさん; o-キシレン; さくさん";
    assert_order("ja", Chemical, list);
    assert_eq!(headings("ja", Chemical, list), "あ あ あ あ あ あ か さ");
    let rows =
        "ｲｿﾌﾟﾚﾝ; グリシン; ジオキサン; トルエン; ニッケル; ベンゼン; メタノール; ヨウそ; リン; ワセリン";
    assert_order("ja", Chemical, rows);
    assert_eq!(headings("ja", Chemical, rows), "あ か さ た な は ま や ら わ");
}

#[test]
fn only_japanese_kanji_need_a_reading() {
    assert!(filing("ja", Chemical).needs_reading("安息香酸"));
    assert!(!filing("ja", Chemical).needs_reading("アセトン"));
    assert!(!filing("zh", Chemical).needs_reading("苯甲酸"));
}

#[test]
fn any_name_has_a_key_that_spaces_around_it_do_not_change() {
    let filings = [Alphabetical, Chemical, Hill, Cas].map(|order| filing("en", order));
    proptest!(crate::seeded(), |(name in "[-+CHNOaln0-9()\\[\\],.'·α²₂^ é]{0,14}|.{0,6}")| {
        for filing in &filings {
            prop_assert_eq!(filing.key(&name), filing.key(&format!(" {name}\t")));
        }
    });
}

#[test]
fn no_heading_comes_twice_in_a_sorted_list() {
    let filings = ["en", "es", "sv", "cs", "ja"].map(|language| filing(language, Chemical));
    let names = prop::collection::vec("[achnozCHÅäñČßæ2(, あアガんяЁ-]{1,4}", 0..30);
    proptest!(crate::seeded(), |(mut names in names, filing in 0..filings.len())| {
        names.sort_by_cached_key(|name| filings[filing].key(name));
        let mut headings = Vec::from_iter(names.iter().map(|name| filings[filing].heading(name)));
        headings.dedup();
        let distinct = std::collections::BTreeSet::from_iter(&headings);
        prop_assert_eq!(distinct.len(), headings.len(), "{:?}", names);
    });
}
