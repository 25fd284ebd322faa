package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A part of a YAML file that knows its place. Every scalar is text until a reader asks for more.
 */
sealed interface Node {
  /** A position in a file, counted from 1. */
  record Place(Path file, int line, int column) {
    @Override
    public String toString() {
      return file + ":" + line + ":" + column;
    }
  }

  /** A name, a number or a formula. */
  record Scalar(Place place, String value) implements Node {}

  /** A list. */
  record Sequence(Place place, List<Node> items) implements Node {}

  /**
   * One key of a mapping, with its value.
   *
   * @param isNull whether the value is YAML's null: empty, {@code ~} or {@code null}, unquoted
   */
  record Entry(Node key, Node value, boolean isNull) {
    /** The value's text, which is empty for a list or a mapping. */
    String spelling() {
      return value instanceof Scalar scalar ? scalar.value() : "";
    }
  }

  /** Keys and their values, in file order. A key that is null counts as left out. */
  record Mapping(Place place, Map<String, Entry> entries) implements Node {
    /**
     * Fails on any other key, and suggests the nearest of these. That includes a key with nothing
     * after it, as a stray comma makes.
     */
    void allow(List<String> keys) {
      entries.forEach((key, entry) -> {
        if (!keys.contains(key) && (!entry.isNull() || entry.spelling().isEmpty())) {
          throw Places.at(entry.key().place(), Words.unknown("key", key, keys));
        }
      });
    }

    boolean has(String key) {
      return find(key).isPresent();
    }

    Optional<Node> find(String key) {
      return find(key, _ -> false);
    }

    /** The same, where a null that is spelled like one of some known names is that name. */
    Optional<Node> find(String key, Predicate<String> isName) {
      return Optional.ofNullable(entries.get(key))
          .filter(entry -> !entry.isNull() || isName.test(entry.spelling()))
          .map(Entry::value);
    }

    /** A value that is needed, so that {@code null} can only be a name. */
    Node get(String key) {
      return Optional.ofNullable(entries.get(key))
          .map(Entry::value)
          .orElseThrow(() -> bad("the key '" + key + "' is missing"));
    }

    /** Which one of some alternative keys is present. */
    String oneOf(String... keys) {
      List<String> present = new ArrayList<>(List.of(keys));
      present.retainAll(entries.keySet());
      if (present.stream().anyMatch(this::has)) {
        present.removeIf(key -> !has(key));
      }
      if (present.size() != 1) {
        throw bad(
            "exactly one of the keys %s is needed, but found %s"
                .formatted(Words.list(List.of(keys)), Words.list(present)));
      }
      return present.getFirst();
    }
  }

  Place place();

  default BadInputException bad(String cause) {
    return Places.bad(place(), cause);
  }

  default String text() {
    if (this instanceof Scalar scalar && !scalar.value().isEmpty()) {
      return scalar.value();
    }
    throw expected("a single value");
  }

  /** A value that must be one of some words, which a failure calls a {@code kind}. */
  default String choice(String kind, List<String> known) {
    if (!known.contains(text())) {
      throw Places.at(place(), Words.unknown(kind, text(), known));
    }
    return text();
  }

  default double number() {
    if (Numbers.isInfinity(text())) {
      throw bad("this number must be finite, but is " + Words.quote(text()));
    }
    return Places.within(place(), () -> Numbers.parse(text()));
  }

  /** A formula, in which YAML's infinities are spelled as logs of 0. */
  default String formula() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "-.inf" -> "log(0)";
      case ".inf", "+.inf" -> "-log(0)";
      default -> text();
    };
  }

  default List<Node> list() {
    if (this instanceof Sequence sequence) {
      return sequence.items();
    }
    throw expected("a list");
  }

  default Mapping mapping() {
    if (this instanceof Mapping mapping) {
      return mapping;
    }
    // R cannot tell an empty mapping from an empty list.
    if (this instanceof Sequence sequence && sequence.items().isEmpty()) {
      return new Mapping(place(), Map.of());
    }
    throw expected("keys with values");
  }

  /** One name, or a list of them. */
  default List<String> names() {
    return this instanceof Scalar ? List.of(text()) : list().stream().map(Node::text).toList();
  }

  /** The file that {@code {file: …}} names, relative to the file that names it. */
  default Path file(String... otherKeys) {
    List<String> keys = new ArrayList<>(List.of(otherKeys));
    keys.addFirst("file");
    mapping().allow(keys);
    Node name = mapping().get("file");
    try {
      return place().file().resolveSibling(name.text());
    } catch (InvalidPathException e) {
      throw name.bad(Words.quote(name.text()) + " cannot be a file name");
    }
  }

  private BadInputException expected(String what) {
    String found =
        switch (this) {
          case Scalar scalar -> scalar.value().isEmpty() ? "nothing" : Words.quote(scalar.value());
          case Sequence _ -> "a list";
          case Mapping _ -> "keys with values";
        };
    return bad("expected " + what + " but found " + found);
  }
}
