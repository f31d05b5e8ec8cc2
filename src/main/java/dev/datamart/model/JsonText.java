package dev.datamart.model;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;

/** Checks that text is exactly one JSON value which every DBMS can hold. */
final class JsonText {
    private static final JsonFactory JSON = new JsonFactory();

    private JsonText() {}

    static String check(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            int values = 0;
            while (parser.nextToken() != null) {
                if (!Values.isStorable(parser.getText())) {
                    throw new IllegalArgumentException("an escaped NUL or lone surrogate");
                }
                if (parser.getParsingContext().inRoot()) {
                    values++;
                }
            }
            if (values != 1) {
                throw new IllegalArgumentException("not one value");
            }
            return text;
        } catch (IOException e) {
            throw new IllegalArgumentException("not JSON", e);
        }
    }
}
