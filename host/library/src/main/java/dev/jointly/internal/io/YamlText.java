package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.StreamDataWriter;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.emitter.Emitter;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ImplicitTuple;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;

/**
 * Spells maps, lists, text and numbers as YAML that {@link YamlFile} reads back unchanged, and so
 * do readers of YAML 1.1, such as PyYAML and R's yaml.
 */
final class YamlText {
  private static final int WIDTH = 100;
  private static final int MAX_KEYS_ON_A_LINE = 1;

  /** A word that no version of YAML takes for a number, a date, a truth value or null. */
  private static final Pattern WORD =
      Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[\\p{L}_][\\p{L}\\p{Nd}_.-]*");

  private final List<Event> events = new ArrayList<>();

  private YamlText() {}

  static String of(Map<String, ?> root) {
    YamlText text = new YamlText();
    text.events.add(new StreamStartEvent());
    text.events.add(new DocumentStartEvent(false, Optional.empty(), Map.of()));
    text.add(root, 0);
    text.events.add(new DocumentEndEvent(false));
    text.events.add(new StreamEndEvent());
    if (text.events.stream().filter(e -> e instanceof NodeEvent).count() > YamlFile.MAX_VALUES) {
      throw new BadInputException("a model file may have " + YamlFile.MAX_VALUES + " values");
    }
    DumpSettings settings = DumpSettings.builder().setWidth(WIDTH).build();
    Output output = new Output();
    text.events.forEach(new Emitter(settings, output)::emit);
    return output.toString();
  }

  private static final class Output extends StringWriter implements StreamDataWriter {}

  private void add(Object value, int depth) {
    switch (value) {
      case Map<?, ?> map -> {
        boolean flow = depth > 1 && map.size() <= MAX_KEYS_ON_A_LINE;
        events.add(new MappingStartEvent(Optional.empty(), Optional.empty(), true, style(flow)));
        map.forEach((key, item) -> {
          add(key, depth + 1);
          add(item, depth + 1);
        });
        events.add(new MappingEndEvent());
      }
      case Collection<?> list -> {
        boolean flow = list.stream().noneMatch(i -> i instanceof Map || i instanceof Collection);
        events.add(new SequenceStartEvent(Optional.empty(), Optional.empty(), true, style(flow)));
        list.forEach(item -> add(item, depth + 1));
        events.add(new SequenceEndEvent());
      }
      case Double number -> scalar(number(number), ScalarStyle.PLAIN);
      case Number number -> scalar(number.toString(), ScalarStyle.PLAIN);
      case String text -> text(text);
      default -> throw new IllegalArgumentException("YAML cannot hold " + value.getClass());
    }
  }

  private void text(String text) {
    if (!text.equals(Words.trimmed(text))) {
      throw new BadInputException(
          "a model file cannot keep the spaces around " + Words.quote(text));
    }
    scalar(text, WORD.matcher(text).matches() ? ScalarStyle.PLAIN : quotes(text));
  }

  /** Whether the text is a number, spelled just as that number would be written. */
  static boolean isNumber(String text) {
    double value = Numbers.orNaN(text);
    return !Double.isNaN(value) && number(value).equals(text);
  }

  /** Double quotes spare a formula's own single ones, but fold with backslashes. */
  private static ScalarStyle quotes(String text) {
    return text.length() > WIDTH / 2 && text.indexOf('\'') < 0
        ? ScalarStyle.SINGLE_QUOTED
        : ScalarStyle.DOUBLE_QUOTED;
  }

  /** The shortest decimal that gives the same double back. YAML 1.1 needs the exponent's sign. */
  private static String number(double value) {
    if (Double.isNaN(value)) {
      throw new IllegalArgumentException("a model file cannot hold NaN");
    }
    if (Double.isInfinite(value)) {
      return value > 0 ? ".inf" : "-.inf";
    }
    String text = Double.toString(value == 0 ? 0 : value).replace("E-", "e-").replace("E", "e+");
    return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
  }

  private void scalar(String text, ScalarStyle style) {
    events.add(
        new ScalarEvent(
            Optional.empty(), Optional.empty(), new ImplicitTuple(true, true), text, style));
  }

  private static FlowStyle style(boolean flow) {
    return flow ? FlowStyle.FLOW : FlowStyle.BLOCK;
  }
}
