package dev.jointly.cli;

import java.io.PrintWriter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;

/** Streams the fields of a JSON object. JSON has no infinity, so one is written as null. */
final class Json {
  private final JsonGenerator generator;

  private Json(JsonGenerator generator) {
    this.generator = generator;
  }

  /** Writes one object on one line. */
  static void write(PrintWriter out, Consumer<Json> fields) {
    JsonFactory factory =
        JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();
    try (JsonGenerator generator = factory.createGenerator(ObjectWriteContext.empty(), out)) {
      new Json(generator).object(fields);
    }
    out.println();
  }

  /** A constant as both forms of an answer spell it. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  Json put(String name, Object value) {
    generator.writeName(name);
    value(value);
    return this;
  }

  Json putObject(String name, Consumer<Json> fields) {
    generator.writeName(name);
    object(fields);
    return this;
  }

  <T> Json putObjects(String name, Collection<T> items, Consumer<T> fields) {
    generator.writeArrayPropertyStart(name);
    items.forEach(item -> object(_ -> fields.accept(item)));
    generator.writeEndArray();
    return this;
  }

  private void object(Consumer<Json> fields) {
    generator.writeStartObject();
    fields.accept(this);
    generator.writeEndObject();
  }

  private void value(Object value) {
    switch (value) {
      case String text -> generator.writeString(text);
      case Boolean truth -> generator.writeBoolean(truth);
      case Enum<?> constant -> generator.writeString(word(constant));
      case Double number when !Double.isFinite(number) -> generator.writeNull();
      case Double number -> generator.writeNumber(number);
      case Number whole -> generator.writeNumber(whole.longValue());
      case Map<?, ?> map ->
          object(_ ->
              map.forEach((key, item) ->
                  put(key instanceof Enum<?> name ? word(name) : key.toString(), item)));
      case Collection<?> items -> {
        generator.writeStartArray();
        items.forEach(this::value);
        generator.writeEndArray();
      }
      case double[][] rows -> value(List.of(rows));
      case double[] numbers -> {
        generator.writeStartArray();
        for (double number : numbers) {
          value(number);
        }
        generator.writeEndArray();
      }
      default -> throw new IllegalArgumentException("no JSON form for " + value.getClass());
    }
  }
}
