//! Text comes back as it was written, and damage is found where it is.

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use sno_text::Encoding::{self, Utf8, Utf8Bom, Utf16Be, Utf16Le, Utf32Be, Utf32Le};
use sno_text::{Invalid, Transcoder, decode_cell, decode_legacy};

const ALL: [Encoding; 6] = [Utf8, Utf8Bom, Utf16Le, Utf16Be, Utf32Le, Utf32Be];

#[test]
fn data_is_read_in_every_encoding_with_or_without_its_mark() {
    for text in ["1", "\"漢字\"", "{\"é\": \"😀\u{FFFD}\"}\r\n"] {
        for encoding in ALL {
            let marked = encoding.encode(text);
            assert_eq!(Encoding::sniff(&marked), encoding);
            for bytes in [&marked[..], encoding.skip_bom(&marked)] {
                let decoded = Encoding::sniff(bytes).decode(bytes);
                assert_eq!((&*decoded.text, decoded.invalid), (text, None));
            }
        }
    }
}

#[test]
fn stray_zeros_before_a_log_are_no_wide_encoding() {
    for zeros in 1..6 {
        let log = "\0".repeat(zeros) + "time,level\n1,2\n";
        assert_eq!(Encoding::sniff(log.as_bytes()), Utf8, "{zeros}");
    }
}

#[test]
fn the_first_damage_is_named_past_a_replacement_character_of_the_text() {
    let before = "\u{FFFD}😀é";
    let cases: [(Encoding, &[u8], u32); 8] = [
        (Utf8, b"\xE9 \xFF", 0xE9),
        (Utf8Bom, b"\xF0\x9F", 0xF0),
        (Utf16Le, b"\x3D\xD8a\0", 0xD83D),
        (Utf16Le, b"\x3D\xD8\x3E\xD8\x00\xDE", 0xD83D),
        (Utf16Be, b"\xDE\x00", 0xDE00),
        (Utf16Be, b"a", 0x61),
        (Utf32Le, b"\0\0\x11\0", 0x11_0000),
        (Utf32Be, b"\0a", 0x61),
    ];
    for (encoding, damage, value) in cases {
        let bytes = [&encoding.encode(before), damage].concat();
        let decoded = encoding.decode(&bytes);
        let offset = before.len();
        assert_eq!(decoded.invalid, Some(Invalid { offset, value }));
        assert!(decoded.text[offset..].starts_with('\u{FFFD}'));
    }
}

#[test]
fn a_character_may_lie_across_two_chunks() {
    let text = "a😀😀é\n";
    for encoding in ALL {
        let bytes = encoding.encode(text);
        let mut transcoder = Transcoder::new(encoding);
        let chunks = encoding.skip_bom(&bytes).chunks(4);
        let converted = chunks.flat_map(|chunk| transcoder.convert(chunk.to_vec()));
        assert_eq!(converted.collect::<Vec<u8>>(), text.as_bytes());
    }
}

#[test]
fn a_legacy_file_is_read_in_its_own_encoding_and_its_utf8_lines_stay() {
    for (encoding, line) in [
        (WINDOWS_1252, "// Größe der Tür, à côté du café\r\n"),
        (WINDOWS_1250, "// Zwraca długość ścieżki, jeśli można\n"),
        (
            WINDOWS_1251,
            "// Возвращает длину пути до файла.\n// Если такого файла нет, то функция сообщает об ошибке.\n",
        ),
        (SHIFT_JIS, "// ファイルまでの長さを返します\n"),
        (GBK, "// 返回文件路径的长度，如果没有则返回零\n"),
    ] {
        let bytes = [&*encoding.encode(line).0, "// naïve ✓".as_bytes()].concat();
        assert_eq!(decode_legacy(&bytes), format!("{line}// naïve ✓"));
    }
}

#[test]
fn a_cell_is_latin_1_unless_it_is_plainly_another_script() {
    let western = "°C|Temp °C|Temp (°F)|µS/cm|µg/m³|W/m²|1\u{A0}500|1\u{A0}234\u{A0}567,5|\
        \u{A0}12\u{A0}|\u{A0}\u{A0}12|Größe|größe|Höhe über NN|Füllstand|3. März|1 août|févr.|Température|\
        été|Débit d'entrée|Año|Presión|Pressão|Medição|Umidità|Nedbør|Lämpötila|Määrä|Päivämäärä|\
        Þrýstingur|Mængde|±0,5|½|£|Nº|Øl|Ä|ÄÖÜ|GRÖSSE|äußere|Lösungsmittelrückstände";
    let wrong: Vec<_> = western
        .split('|')
        .map(|cell| (cell, decode_cell(&WINDOWS_1252.encode(cell).0).into_owned()))
        .filter(|(cell, decoded)| cell != decoded)
        .collect();
    assert_eq!(wrong, []);
    for (encoding, cell) in [(WINDOWS_1251, "Температура"), (SHIFT_JIS, "タンクの水位")]
    {
        assert_eq!(decode_cell(&encoding.encode(cell).0), cell);
    }
}
