package dev.jointly.report;

import dev.jointly.Joint;
import dev.jointly.Marginals;
import dev.jointly.error.Remedy;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/**
 * A page of results, with its sections in the order that they were added. Immutable. The page loads
 * nothing and runs no script, and every name and title on it is plain text.
 *
 * <pre>{@code
 * Report.of("Commuting")
 *     .check(jointly.check(model))
 *     .margins(jointly.joint(model))
 *     .write(Path.of("commute.html"));
 * }</pre>
 */
public final class Report {
  private final String title;
  private final List<Element> sections;

  private Report(String title, List<Element> sections) {
    this.title = title;
    this.sections = sections;
  }

  /** Starts a page. */
  public static Report of(String title) {
    return new Report(title, List.of());
  }

  /** Adds a paragraph of plain text. */
  public Report note(String text) {
    return with(Html.note(text));
  }

  /** Adds a verdict, with its conflicts and constraints. */
  public Report check(Compatibility compatibility) {
    return with(CheckSection.of(compatibility));
  }

  /** Computes and adds each variable's distribution. Fails as {@link Joint#marginals} does. */
  public Report margins(Joint joint) {
    return margins(joint, joint.marginals());
  }

  /**
   * As {@link #margins(Joint)}, where the joint's marginals are at hand. Each curve of a continuous
   * variable or a count still takes an integral, which is done now.
   */
  public Report margins(Joint joint, Marginals marginals) {
    return margins(joint, marginals, Remedy::setting);
  }

  /** The same, with other names for the remedies in a note that says why a curve is left out. */
  public Report margins(Joint joint, Marginals marginals, Function<Remedy, String> remedyNames) {
    return with(MarginsSection.of(joint, marginals, remedyNames));
  }

  /** Adds what a repair changed, and its cost. */
  public Report repair(Repair repair) {
    return with(RepairSection.of(repair));
  }

  /** The whole page. */
  public String html() {
    return Page.html(title, sections);
  }

  /** Writes the page, whole or not at all. */
  public void write(Path file) {
    OutputFile.write(file, html());
  }

  private Report with(Element section) {
    return new Report(title, Stream.concat(sections.stream(), Stream.of(section)).toList());
  }
}
