//! The encoding of a DATANORM file. The standard says code page 850, but many programs write Windows-1252 or UTF-8.

use std::borrow::Cow;

/// The characters of code page 850 from 128 on.
const CODE_PAGE_850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
                             └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";

/// The bytes of äöüÄÖÜß, by which the two old encodings are told apart.
const GERMAN_IN_850: [u8; 7] = [0x84, 0x94, 0x81, 0x8E, 0x99, 0x9A, 0xE1];
const GERMAN_IN_1252: [u8; 7] = [0xE4, 0xF6, 0xFC, 0xC4, 0xD6, 0xDC, 0xDF];

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.trim_start_matches('\u{feff}').into();
    }
    let count = |letters: [u8; 7]| bytes.iter().filter(|byte| letters.contains(byte)).count();
    if count(GERMAN_IN_1252) > count(GERMAN_IN_850) {
        return encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    }
    let characters = Vec::from_iter((0..128).map(char::from).chain(CODE_PAGE_850.chars()));
    bytes.iter().map(|byte| characters[usize::from(*byte)]).collect()
}
