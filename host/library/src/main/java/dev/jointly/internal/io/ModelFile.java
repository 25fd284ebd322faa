package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;

/** Reads a model file in any of its forms. */
public final class ModelFile {
  private static final List<String> KEYS =
      List.of(
          "variables",
          "covariates",
          "parameters",
          "reference",
          "conditionals",
          "network",
          "lattice");

  private ModelFile() {}

  /** Reads YAML, JSON or UAI. A failure names the file, the place in it and the cause. */
  public static Specification read(Path file) {
    String text = TextFile.read(file);
    if (UaiFile.isUai(file, text)) {
      return UaiFile.parse(file, text);
    }
    Node.Mapping root = root(file, text);
    String form = root.oneOf("conditionals", "network", "lattice");
    if (!form.equals("conditionals")) {
      root.allow(List.of(form, "reference"));
    }
    Specification model =
        Places.within(
            root.get(form).place(),
            () ->
                switch (form) {
                  case "network" -> NetworkReader.read(root.get(form).mapping());
                  case "lattice" -> LatticeReader.read(root.get(form).mapping());
                  default -> ConditionalsReader.read(root);
                });
    return root.has("reference")
        ? model.withReference(reference(root.get("reference").mapping(), model.variables()))
        : model;
  }

  private static Node.Mapping root(Path file, String text) {
    try {
      Node.Mapping root =
          YamlFile.parse(file, text)
              .orElseThrow(() -> Places.bad(file, "the file is empty"))
              .mapping();
      root.allow(KEYS);
      return root;
    } catch (BadInputException e) {
      ForeignFormat.refuse(file, text);
      throw e;
    }
  }

  private static Given reference(Node.Mapping levels, Variables variables) {
    Given reference = Given.none(variables);
    for (Node.Entry entry : levels.entries().values()) {
      int v = Places.within(entry.key().place(), () -> variables.indexOf(entry.key().text()));
      Node level = entry.value();
      Variable variable = variables.get(v);
      // A level may be named null.
      if (entry.isNull()
          && !(variable.isFinite() && variable.levelNames().contains(entry.spelling()))) {
        continue;
      }
      reference.point()[v] = Places.within(level.place(), () -> variable.coordinate(level.text()));
    }
    return reference;
  }
}
