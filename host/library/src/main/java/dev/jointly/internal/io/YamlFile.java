package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Builds nodes from the YAML parser's events. Taking events, not the library's own tree, keeps a
 * large matrix small in memory, and bounds the nesting and what aliases expand to.
 */
final class YamlFile {
  private static final String MERGE = "<<";
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  static final int MAX_DEPTH = 64;
  static final int MAX_VALUES = 10_000_000;

  /** The parser copies what it holds at each refill, so a long value needs long refills. */
  private static final int MAX_REFILL_LENGTH = 1 << 20;

  private record Anchored(Node node, long values, long characters) {}

  private final Path file;
  private final Iterator<Event> events;
  private final Map<Anchor, Anchored> anchors = new HashMap<>();
  private long values;
  private long characters;

  private YamlFile(Path file, Iterator<Event> events) {
    this.file = file;
    this.events = events;
  }

  /** The file's one document, unless it has nothing but comments. */
  static Optional<Node> parse(Path file, String text) {
    // Parsing up to the limit takes seconds, and the commas of long lists give it away at once.
    if (text.length() > MAX_VALUES && text.chars().filter(c -> c == ',').count() > MAX_VALUES) {
      throw tooMany(file);
    }
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setBufferSize(Math.clamp(text.length() / 32, 1024, MAX_REFILL_LENGTH))
            .build();
    try {
      // The library's shortcut for this is in a package that its module does not export.
      return new YamlFile(file, new ParserImpl(settings, new StreamReader(settings, text)))
          .document();
    } catch (MarkedYamlEngineException e) {
      String context =
          e.getContextMark()
              .map(mark -> " (" + e.getContext() + " from line " + (mark.getLine() + 1) + ")")
              .orElse("");
      throw Places.bad(place(file, e.getProblemMark()), "bad YAML: " + e.getProblem() + context);
    } catch (ReaderException e) {
      int at = Math.max(0, text.indexOf(e.getCodePoint()));
      throw Places.bad(
          file + ":" + (text.substring(0, at) + "x").lines().count(),
          "the character U+%04X is not allowed in YAML".formatted(e.getCodePoint()));
    } catch (YamlEngineException | NumberFormatException e) {
      throw Places.bad(file, "bad YAML: " + e.getMessage());
    }
  }

  private Optional<Node> document() {
    Node root = null;
    while (events.hasNext()) {
      Event event = events.next();
      if (!(event instanceof NodeEvent start)) {
        continue;
      }
      Node node = node(start, 0);
      if (!isNull(start)) {
        if (root != null) {
          throw node.bad("a second YAML document begins here, but a file holds one model");
        }
        root = node;
      }
    }
    return Optional.ofNullable(root);
  }

  private Node node(NodeEvent event, int depth) {
    Node.Place place = place(file, event.getStartMark());
    if (depth > MAX_DEPTH) {
      throw Places.bad(place, "lists and keys are nested more than " + MAX_DEPTH + " deep");
    }
    if (event instanceof AliasEvent alias) {
      Anchored anchored = anchors.get(alias.getAlias());
      if (anchored == null) {
        throw Places.bad(place, "the alias *" + alias.getAlias() + " has no anchor before it");
      }
      count(anchored.values(), anchored.characters(), place);
      return anchored.node();
    }
    long valuesBefore = values;
    long charactersBefore = characters;
    count(1, event instanceof ScalarEvent scalar ? scalar.getValue().length() : 0, place);
    Node node;
    if (event instanceof ScalarEvent scalar) {
      node = new Node.Scalar(place, Words.trimmed(scalar.getValue()));
    } else {
      boolean isMapping = event.getEventId() == Event.ID.MappingStart;
      Items children = new Items(file);
      BitSet nulls = new BitSet();
      boolean merges = false;
      while (events.next() instanceof NodeEvent child) {
        merges |=
            children.size() % 2 == 0
                && child instanceof ScalarEvent key
                && key.isPlain()
                && key.getValue().equals(MERGE);
        nulls.set(children.size(), isMapping && isNull(child));
        children.append(node(child, depth + 1));
      }
      node =
          isMapping ? mapping(place, children, nulls, merges) : new Node.Sequence(place, children);
    }
    if (event.getAnchor().isPresent()) {
      anchors.put(
          event.getAnchor().get(),
          new Anchored(node, values - valuesBefore, characters - charactersBefore));
    }
    return node;
  }

  private static boolean isNull(NodeEvent event) {
    return event instanceof ScalarEvent scalar
        && scalar.isPlain()
        && NULLS.contains(scalar.getValue());
  }

  private static Node mapping(
      Node.Place place, List<Node> keysAndValues, BitSet nulls, boolean merges) {
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      Node key = keysAndValues.get(i);
      Node.Entry earlier =
          entries.put(key.text(), new Node.Entry(key, keysAndValues.get(i + 1), nulls.get(i + 1)));
      if (earlier != null) {
        throw key.bad(
            "the key %s appears twice; it is also on line %s"
                .formatted(Words.quote(key.text()), earlier.key().place().line()));
      }
    }
    // The merge key of YAML 1.1, which PyYAML and R read, lends another mapping's keys.
    if (merges && entries.get(MERGE) instanceof Node.Entry(_, Node lent, _)) {
      List<Node> sources = lent instanceof Node.Mapping ? List.of(lent) : lent.list();
      entries.remove(MERGE);
      sources.forEach(source -> source.mapping().entries().forEach(entries::putIfAbsent));
    }
    return new Node.Mapping(place, entries);
  }

  private void count(long moreValues, long moreCharacters, Node.Place place) {
    values += moreValues;
    characters += moreCharacters;
    if (characters > TextFile.MAX_BYTES) {
      throw Places.bad(
          place, "aliases repeat more than " + (TextFile.MAX_BYTES >> 20) + " MiB of text");
    }
    if (values > MAX_VALUES) {
      throw tooMany(place);
    }
  }

  private static BadInputException tooMany(Object place) {
    return Places.bad(
        place,
        "the file has more than %s values, counting what aliases repeat; use {file: …} for tables"
            .formatted(MAX_VALUES));
  }

  private static Node.Place place(Path file, Optional<Mark> mark) {
    return mark.isPresent()
        ? new Node.Place(file, mark.get().getLine() + 1, mark.get().getColumn() + 1)
        : new Node.Place(file, 1, 1);
  }
}
