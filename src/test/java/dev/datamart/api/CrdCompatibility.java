package dev.datamart.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds what a released CRD accepted or offered, and a later one does not. It reads JSON trees, so that a schema keyword
 * that it does not know is seen too, and counts as a break when it changes.
 */
final class CrdCompatibility {
    private static final Pattern IMMUTABLE_RULE = Pattern.compile(
            "has\\(self\\.(\\w+)\\) == has\\(oldSelf\\.\\1\\) && \\(!has\\(self\\.\\1\\) \\|\\| self\\.\\1 == oldSelf\\.\\1\\)");
    private static final Pattern GUARDED_RULE = Pattern.compile("!has\\(self\\.(\\w+)\\) \\|\\| (?!.* \\? ).*");

    private static final Pattern WAIVED_RULE = Pattern.compile("has\\(self\\.(\\w+)\\) \\|\\| (.*)");

    private final List<String> breaks = new ArrayList<>();

    private CrdCompatibility() {}

    /** Each as {@code place: what happened}. */
    static List<String> breaks(JsonNode released, JsonNode current) {
        CrdCompatibility check = new CrdCompatibility();
        check.definition(released.path("spec"), current.path("spec"));
        return check.breaks;
    }

    private void definition(JsonNode was, JsonNode is) {
        for (String path : List.of("/group", "/scope", "/names/kind", "/names/plural", "/names/singular")) {
            unchanged("CRD", path.substring(1), was.at(path), is.at(path));
        }
        kept("CRD", "short name", was.at("/names/shortNames"), is.at("/names/shortNames"));
        kept("CRD", "category", was.at("/names/categories"), is.at("/names/categories"));
        for (JsonNode version : was.path("versions")) {
            if (version.path("served").asBoolean()) {
                is.path("versions")
                        .valueStream()
                        .filter(other -> other.path("name").equals(version.path("name")))
                        .filter(other -> other.path("served").asBoolean())
                        .findFirst()
                        .ifPresentOrElse(
                                other -> version(version, other),
                                () -> report("CRD", "lost version " + version.path("name")));
            }
        }
    }

    private void version(JsonNode was, JsonNode is) {
        String name = was.path("name").asText();
        was.path("subresources")
                .properties()
                .forEach(entry -> unchanged(
                        name,
                        "subresource " + entry.getKey(),
                        entry.getValue(),
                        is.path("subresources").path(entry.getKey())));
        schema(name, was.at("/schema/openAPIV3Schema"), is.at("/schema/openAPIV3Schema"));
    }

    private void schema(String place, JsonNode was, JsonNode is) {
        Set<String> keywords = new TreeSet<>();
        was.fieldNames().forEachRemaining(keywords::add);
        is.fieldNames().forEachRemaining(keywords::add);
        for (String keyword : keywords) {
            JsonNode before = was.path(keyword);
            JsonNode after = is.path(keyword);
            switch (keyword) {
                case "description", "title", "example", "externalDocs" -> {}
                case "properties" -> fields(place, before, after);
                case "type" -> {
                    if (!after.isMissingNode()
                            || !is.path("x-kubernetes-preserve-unknown-fields").asBoolean()) {
                        unchanged(place, keyword, before, after);
                    }
                }
                case "items" -> schema(place + "[]", before, after);
                case "required" -> missing(after, before).forEach(field -> report(place, "newly requires " + field));
                case "maximum", "maxLength", "maxItems", "maxProperties" -> bound(place, keyword, before, after, -1);
                case "minimum", "minLength", "minItems", "minProperties" -> bound(place, keyword, before, after, 1);
                case "enum" -> choices(place, before, after);
                case "x-kubernetes-validations" -> rules(place, was, is);
                case "pattern", "format", "multipleOf", "exclusiveMinimum", "exclusiveMaximum" -> {
                    // A further alternative of a pattern only admits more.
                    if (!after.isMissingNode()
                            && !(before.isTextual() && after.asText().startsWith(before.asText() + "|"))) {
                        unchanged(place, keyword, before, after);
                    }
                }
                case "nullable", "x-kubernetes-preserve-unknown-fields" -> {
                    if (before.asBoolean()) {
                        unchanged(place, keyword, before, after);
                    }
                }
                default -> unchanged(place, keyword, before, after);
            }
        }
    }

    private void fields(String place, JsonNode was, JsonNode is) {
        was.properties().forEach(field -> {
            if (is.has(field.getKey())) {
                schema(place + "." + field.getKey(), field.getValue(), is.get(field.getKey()));
            } else {
                report(place, "lost field " + field.getKey());
            }
        });
    }

    /** {@code tighter} is the sign of a change that admits fewer values. */
    private void bound(String place, String keyword, JsonNode was, JsonNode is, int tighter) {
        if (!is.isMissingNode()
                && (was.isMissingNode() || is.decimalValue().compareTo(was.decimalValue()) == tighter)) {
            report(place, "tightened " + keyword + change(was, is));
        }
    }

    private void choices(String place, JsonNode was, JsonNode is) {
        if (was.isMissingNode()) {
            report(place, "new enum " + is);
        } else if (!is.isMissingNode()) {
            kept(place, "enum value", was, is);
        }
    }

    private void rules(String place, JsonNode was, JsonNode is) {
        for (JsonNode rule : is.path("x-kubernetes-validations")) {
            boolean released = was.path("x-kubernetes-validations")
                    .valueStream()
                    .anyMatch(old -> admitsAll(
                                    rule.path("rule").asText(), old.path("rule").asText())
                            && old.path("optionalOldSelf").equals(rule.path("optionalOldSelf")));
            String text = rule.path("rule").asText();
            if (!released && !concernsOnlyANewField(text, was, is) && !isWaivedByANewField(text, was)) {
                report(place, "new or changed rule " + rule.path("rule"));
            }
        }
    }

    /** A further alternative only admits more, unless a condition before it binds more loosely. */
    private static boolean admitsAll(String rule, String released) {
        return rule.equals(released) || (rule.startsWith(released + " || ") && !rule.contains(" ? "));
    }

    /** No released resource has the new field, so {@code !has(self.field) || ...} holds for all of them, and so does its being immutable. */
    private static boolean concernsOnlyANewField(String rule, JsonNode was, JsonNode is) {
        Matcher fixed = IMMUTABLE_RULE.matcher(rule);
        Matcher guard = fixed.matches() ? fixed : GUARDED_RULE.matcher(rule);
        return guard.matches()
                && !was.path("properties").has(guard.group(1))
                && !is.path("properties").path(guard.group(1)).has("default");
    }

    /** {@code has(self.field) || ...} asks no more than what follows, if that was a rule or a required field. */
    private static boolean isWaivedByANewField(String rule, JsonNode was) {
        Matcher waiver = WAIVED_RULE.matcher(rule);
        return waiver.matches()
                && !was.path("properties").has(waiver.group(1))
                && Stream.concat(
                                was.path("x-kubernetes-validations")
                                        .valueStream()
                                        .map(old -> old.path("rule").asText()),
                                was.path("required").valueStream().map(field -> "has(self." + field.asText() + ")"))
                        .anyMatch(waiver.group(2)::equals);
    }

    private void kept(String place, String what, JsonNode was, JsonNode is) {
        missing(was, is).forEach(value -> report(place, "lost " + what + " " + value));
    }

    private static List<JsonNode> missing(JsonNode values, JsonNode from) {
        return values.valueStream()
                .filter(value -> from.valueStream().noneMatch(value::equals))
                .toList();
    }

    private void unchanged(String place, String what, JsonNode was, JsonNode is) {
        if (!was.equals(is)) {
            report(place, "changed " + what + change(was, is));
        }
    }

    private static String change(JsonNode was, JsonNode is) {
        return " from " + (was.isMissingNode() ? "none" : was) + " to " + (is.isMissingNode() ? "none" : is);
    }

    private void report(String place, String what) {
        breaks.add(place + ": " + what);
    }
}
