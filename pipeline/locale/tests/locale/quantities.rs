use galley_locale::Quantity;
use proptest::prelude::*;

#[test]
fn quantities_sort_by_size_however_they_are_written() {
    for list in [
        "10 pF; 2n2; 100 nF; 1 µF; 4.7uF; 1 mF",
        "500 mg; 1 oz; 50 g; 100g; 1 lb; 1 kg; 2,5 KG; 1 t",
        "10 µl; 5 mL; 33 cl; 0,5 l; 750ML; 1 L; 1,500 ml; 1 gal; 1 m³",
        "0.5 mm; 1/16\"; .25 in; 1 cm; ½\"; 1 1/2\"; 1¾″; 1 ft; 1 m",
        "4R7; 47 Ω; 470R; 1 kΩ; 4k7; 10K; 1M; 2.2 MΩ",
        "−20 °C; -5 °C; 0; 4 °C; ≥99 %",
        "5 x 5 mm; 2 x 3 cm; 30 x 40 x 5 cm; 1 x 2 m",
        "6 x 1 l; 24 x 330 ml",
        "10–100 µl; 1-5 ml",
        "2700K; 3000 K; 4000K",
        "512 MB; 2 GB; 1 TB",
        "1.5 mm2; 50 mm²; 1 cm²",
        "30 s; 5 min; 1 h",
        "2 pairs; 10 pairs; 12/24 V",
    ] {
        let sizes = Vec::from_iter(list.split("; ").map(|value| Quantity::read(value).unwrap()));
        assert!(sizes.is_sorted_by(|a, b| a < b), "{list}: {sizes:?}");
    }
    assert_eq!(Quantity::read("1000 g"), Quantity::read("1 kg"));
    assert_eq!(["", "XL", "-", "M8", "."].map(Quantity::read), [None; 5]);
}

#[test]
fn a_sign_turns_any_quantity_around() {
    let zero = Quantity::read("0");
    proptest!(crate::seeded(), |(value in "[0-9]{1,30}[0-9.,/ x½kMTBµm³\"-]{0,12}")| {
        if let size @ Some(_) = Quantity::read(&value) {
            let negative = Quantity::read(&format!("-{value}"));
            prop_assert_eq!(size.cmp(&zero), zero.cmp(&negative));
        }
    });
}
