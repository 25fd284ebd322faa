package dev.jointly.error;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * The text of a failure, with its remedies kept as data, so that each front end can name them in
 * its own terms. {@link #toString} names the Java settings. Immutable.
 */
public final class Message implements Serializable {
  /** No text and no remedy. */
  public static final Message EMPTY = plain("");

  private static final long serialVersionUID = 1L;

  /** The characters of the text that name a remedy. */
  private record Span(Remedy remedy, int start, int end) implements Serializable {}

  private final String text;
  private final Span[] spans;

  private Message(String text, Span... spans) {
    this.text = text;
    this.spans = spans;
  }

  /** Text that names no remedy. */
  public static Message plain(String text) {
    return new Message(text);
  }

  /** A remedy, with the words for it in Java, where its setting's name would not fit a sentence. */
  public static Message naming(Remedy remedy, String javaWords) {
    return new Message(javaWords, new Span(remedy, 0, javaWords.length()));
  }

  /**
   * Puts an argument in the place of each {@code %s}; no other character is special. An argument
   * that is a {@link Remedy} or a message keeps its remedies.
   *
   * @throws IllegalArgumentException unless there is one argument for each place
   */
  public static Message of(String template, Object... arguments) {
    String[] literals = template.split("%s", -1);
    if (literals.length != arguments.length + 1) {
      throw new IllegalArgumentException(arguments.length + " arguments for: " + template);
    }
    StringBuilder text = new StringBuilder(literals[0]);
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < arguments.length; i++) {
      Message part =
          switch (arguments[i]) {
            case Message message -> message;
            case Remedy remedy -> naming(remedy, remedy.setting());
            case Object other -> plain(other.toString());
          };
      for (Span span : part.spans) {
        spans.add(new Span(span.remedy, text.length() + span.start, text.length() + span.end));
      }
      text.append(part.text).append(literals[i + 1]);
    }
    return new Message(text.toString(), spans.toArray(Span[]::new));
  }

  /** This message, followed by another that is made as {@link #of} makes one. */
  public Message append(String template, Object... arguments) {
    return of("%s%s", this, of(template, arguments));
  }

  /** The remedies, each once, in the order in which the text names them. */
  public List<Remedy> remedies() {
    return Arrays.stream(spans).map(Span::remedy).distinct().toList();
  }

  /** The text with other names for the remedies, such as a command line's flags. */
  public String format(Function<Remedy, String> names) {
    StringBuilder result = new StringBuilder();
    int from = 0;
    for (Span span : spans) {
      result.append(text, from, span.start).append(names.apply(span.remedy));
      from = span.end;
    }
    return result.append(text, from, text.length()).toString();
  }

  @Override
  public String toString() {
    return text;
  }
}
