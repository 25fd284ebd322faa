package dev.jointly.internal.engine.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.ProgramRun;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The names by which a checkpoint knows graphs, programs and files: halves of SHA-256 digests. */
final class Digests {
  /** A later release may keep other things in the same tables, so its code counts too. */
  private static final class CodeDigest {
    static final String DIGEST = digest();

    private static String digest() {
      Digests digests = new Digests();
      for (Class<?> type : ProgramRun.stateDefiningClasses()) {
        try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
          digests.sha.update(in == null ? new byte[0] : in.readAllBytes());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return digests.text();
    }
  }

  private final MessageDigest sha;
  private final ByteBuffer waiting = ByteBuffer.allocate(1 << 13);

  private Digests() {
    try {
      sha = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
  }

  /**
   * The same for any order of the factors. Stored checkpoints depend on every byte that goes in.
   */
  static String of(FactorGraph graph) {
    Digests digests = new Digests();
    long high = 0;
    long low = 0;
    for (Factor factor : graph.factors()) {
      digests.add(factor.variables());
      for (double log : factor.logValues()) {
        digests.add(log);
      }
      ByteBuffer own = ByteBuffer.wrap(digests.take());
      high += own.getLong();
      low += own.getLong();
    }
    digests.add(graph.levels());
    digests.add(graph.logConstant());
    digests.add(high);
    digests.add(low);
    return digests.text();
  }

  /** A goal as a checkpoint stores it. */
  static String words(Goal goal) {
    String margin = goal.kept().isEmpty() ? "" : " and a grid over the variables " + goal.kept();
    return (goal.factors() ? "the gradient" : goal.marginals() ? "the marginals" : "log Z")
        + margin;
  }

  /**
   * A gradient's entries follow the order of the factors and their ties, which a graph's digest
   * ignores.
   */
  static String ofGradient(Job job) {
    Digests digests = new Digests();
    job.graph().factors().forEach(factor -> digests.add(factor.variables()));
    digests.add(job.program().gradient().offsets());
    return digests.text();
  }

  /** Two programs have the same digest only if their tables hold the same things at each step. */
  static String of(Program program) {
    Digests digests = new Digests();
    digests.addParts(
        List.of(CodeDigest.DIGEST, program.steps(), program.sizes(), program.sliced()));
    return digests.text();
  }

  /** Nothing, unless all are ordinary files that can be read: a pipe would be used up. */
  static String ofFiles(List<Path> files) {
    if (files.isEmpty() || !files.stream().allMatch(Files::isRegularFile)) {
      return "";
    }
    Digests digests = new Digests();
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digests.sha));
      } catch (IOException _) {
        // Whatever reads the file for its content will say what is wrong with it.
        return "";
      }
    }
    return digests.text();
  }

  /** Walks by reflection, so that no new kind of step or field can be overlooked. */
  private void addParts(Object value) {
    switch (value) {
      case Integer number -> add(number.longValue());
      case int[] numbers -> add(numbers);
      case List<?> list -> addParts(list.toArray());
      case Record record -> {
        addParts(record.getClass().getSimpleName());
        for (RecordComponent component : record.getClass().getRecordComponents()) {
          try {
            addParts(component.getAccessor().invoke(record));
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("the parts of a program are public records", e);
          }
        }
      }
      case Object array when array.getClass().isArray() -> {
        add((long) Array.getLength(array));
        for (int i = 0; i < Array.getLength(array); i++) {
          addParts(Array.get(array, i));
        }
      }
      default -> {
        flush();
        sha.update((value + ";").getBytes(UTF_8));
      }
    }
  }

  private void add(int[] values) {
    add((long) values.length);
    for (long value : values) {
      add(value);
    }
  }

  /** Adding zero makes the two zeros one. */
  private void add(double value) {
    add(Double.doubleToLongBits(value + 0.0));
  }

  private void add(long value) {
    if (!waiting.hasRemaining()) {
      flush();
    }
    waiting.putLong(value);
  }

  private void flush() {
    sha.update(waiting.flip());
    waiting.clear();
  }

  private byte[] take() {
    flush();
    return sha.digest();
  }

  private String text() {
    return HexFormat.of().formatHex(take(), 0, 16);
  }
}
