package dev.datamart.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteLimitTest {

    @ParameterizedTest
    @CsvSource({
        "default, 5000, 23, 4977, false",
        "default, 100, 0, 50, true",
        "default, 101, 0, 51, false",
        "default, 11, 0, 10, true",
        "default, 12, 0, 11, false",
        "default, 2, 0, 2, false",
        "default, 2, 1, 2, true",
        "default, 100, 100, 100, false",
        "default, 0, 0, 0, true",
        "0, 100, 5, 1, false",
        "0, 100, 5, 0, true",
        "7, 7, 0, 7, true",
        "7, 100, 0, 8, false",
        "10%, 100, 0, 10, true",
        "10%, 99, 0, 10, false",
        "100%, 3, 0, 3, true"
    })
    void allowsExactlyWhatItSays(String limit, long rows, long upserted, long deleted, boolean allowed) {
        DeleteLimit parsed = limit.equals("default") ? DeleteLimit.Default.REPLACE : DeleteLimit.parse(limit);

        assertThat(parsed.refusal(upserted, deleted, "table", () -> rows).isEmpty())
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "101%", "1.5", "half", "5 %", "9999999999999999999"})
    void refusesOtherText(String text) {
        assertThatThrownBy(() -> DeleteLimit.parse(text)).hasMessageContaining("neither a number of rows");
    }
}
