package dev.datamart.model.type;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.type.LogicalType.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IsoTimesTest {
    private static long standard(Kind kind, String text) {
        String iso = text.replace(' ', 'T');
        return switch (kind) {
            case DATE -> LocalDate.parse(iso).toEpochDay();
            case TIME -> LocalTime.parse(iso).toNanoOfDay() / 1000;
            default -> {
                Instant instant = OffsetDateTime.parse(kind == Kind.TIMESTAMP ? iso + "Z" : iso)
                        .toInstant();
                yield instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
            }
        };
    }

    @ParameterizedTest
    @CsvSource({
        "DATE, 2024-02-29",
        "TIME, 23:50:09.25",
        "TIMESTAMPTZ, 2026-03-01 23:50Z",
        "TIMESTAMP, 1969-12-31T23:59:59.999999",
        "TIMESTAMPTZ, 2026-10-30 00:00:00.5-03:30",
        "TIMESTAMPTZ, 2026-01-01 10:00:00+12",
        "TIMESTAMPTZ, 0001-01-01 10:00:00Z"
    })
    void whateverItReadsIsWhatTheStandardParserReads(Kind kind, String valid) {
        assertThat(IsoTimes.read(kind, valid)).hasValue(standard(kind, valid));
        Random random = new Random(39);
        String letters = "0123456789-+:. TZx";
        for (int i = 0; i < 5000; i++) {
            StringBuilder text = new StringBuilder(valid);
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                String letter =
                        random.nextInt(8) == 0 ? "" : String.valueOf(letters.charAt(random.nextInt(letters.length())));
                text.replace(at, at + (random.nextInt(8) == 0 ? 0 : 1), letter);
            }
            IsoTimes.read(kind, text.toString())
                    .ifPresent(read -> assertThat(read).as("%s", text).isEqualTo(standard(kind, text.toString())));
        }
    }

    @Test
    void clockIsWrittenAsTheStandardFormatterWritesIt() {
        DateTimeFormatter standard = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);
        LongStream.concat(
                        LongStream.of(0, Values.MICROS_PER_DAY - 1),
                        new Random(39).longs(1000, 0, Values.MICROS_PER_DAY))
                .forEach(micros -> assertThat(IsoTimes.ofClock(micros))
                        .isEqualTo(standard.format(LocalTime.ofNanoOfDay(micros * 1000))));
    }
}
