package dev.datamart.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Writes a manifest as a person would, a column a line, with quotes wherever kubectl could read text as something else. */
public final class YamlText {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z][\\w./()-]*");

    private YamlText() {}

    public static String of(JsonNode manifest) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(node(manifest, false), text);
        return text.toString();
    }

    private static Node node(JsonNode value, boolean inList) {
        if (value.isObject()) {
            List<NodeTuple> fields = value.properties().stream()
                    .map(field -> new NodeTuple(text(field.getKey()), node(field.getValue(), false)))
                    .toList();
            return new MappingNode(Tag.MAP, fields, inList ? FlowStyle.FLOW : FlowStyle.BLOCK);
        }
        if (value.isArray()) {
            List<Node> items = value.valueStream().map(item -> node(item, true)).toList();
            return new SequenceNode(Tag.SEQ, items, value.path(0).isObject() ? FlowStyle.BLOCK : FlowStyle.FLOW);
        }
        return value.isBoolean() || value.isInt()
                ? new ScalarNode(value.isInt() ? Tag.INT : Tag.BOOL, value.asText(), null, null, ScalarStyle.PLAIN)
                : text(value.asText());
    }

    private static Node text(String text) {
        boolean plain = PLAIN.matcher(text).matches() && Scalars.unquoted(text).isTextual();
        return new ScalarNode(Tag.STR, text, null, null, plain ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
    }
}
