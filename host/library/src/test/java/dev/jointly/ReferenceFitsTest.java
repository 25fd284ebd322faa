package dev.jointly;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.jointly.fit.Fit;
import dev.jointly.variable.Range;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exact fits against SciPy's, on data that {@code bench/peers/reference_*.py} simulated. */
class ReferenceFitsTest {
  @AutoClose
  private final Jointly jointly = Jointly.open(Settings.defaults().withBackend("scalar"));

  private static Path file(String name) throws URISyntaxException {
    String resource = "reference-fits/" + name + ".csv";
    return Path.of(Objects.requireNonNull(ReferenceFitsTest.class.getResource(resource)).toURI());
  }

  private static void assertMatches(String name, Fit fit) throws IOException, URISyntaxException {
    List<String[]> lines =
        Files.readAllLines(file(name + "-fit")).stream()
            .skip(1)
            .map(l -> l.split(",", -1))
            .toList();
    assertEquals(lines.size() - 1, fit.parameters().size());
    for (String[] line : lines.subList(0, lines.size() - 1)) {
      double se = Double.parseDouble(line[2]);
      assertEquals(
          Double.parseDouble(line[1]), fit.parameter(line[0]).estimate(), 1e-7 * se, line[0]);
      // The information is taken one step of under 1e-4 standard errors before the maximum.
      assertEquals(se, fit.parameter(line[0]).se(), 1e-4 * se, line[0]);
    }
    assertEquals(
        Double.parseDouble(lines.getLast()[1]),
        fit.likelihood().orElseThrow().logLikelihood(),
        1e-8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"network", "missing-cells"})
  void networks(String name) throws IOException, URISyntaxException {
    assertMatches(name, jointly.fitNetwork(Data.read(file(name))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lattice", "missing-sites"})
  void latticesWithACovariate(String name) throws IOException, URISyntaxException {
    assertMatches(
        name, jointly.fitLattice(Sites.read(file(name)).withCovariate("wet", file("wet"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mixed", "mixed-missing"})
  void mixedFamilies(String name) throws IOException, URISyntaxException {
    Model family =
        Model.builder()
            .real("x", "y")
            .binary("d")
            .covariate("w", Range.REAL)
            .formula(name.equals("mixed") ? "x ~ y + d" : "x ~ y + d + w", "normal")
            .formula("y ~ x + d", "normal")
            .formula("d ~ x + y", "bernoulli")
            .build();
    assertMatches(name, jointly.fitJoint(family, Data.read(file(name))));
  }

  @Test
  void aFamilyThatNeedsQuadrature() throws IOException, URISyntaxException {
    Model family =
        Model.builder()
            .variable("n", Range.COUNT)
            .binary("d")
            .covariate("w", Range.REAL)
            .formula("n ~ d + w", "poisson")
            .formula("d ~ n", "bernoulli")
            .build();
    assertMatches("counts-missing", jointly.fitJoint(family, Data.read(file("counts-missing"))));
  }
}
