package dev.jointly.internal.engine.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.run.ArrayCodec;
import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.ProgramRun;
import dev.jointly.internal.files.OutputFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** Reads and writes version 1 of the format that docs/long-runs.md describes. */
final class CheckpointFormat {
  /** What a file holds, apart from the states of slices, which stay in it until they are needed. */
  record Contents(CheckpointHeader header, List<CheckpointEntry> entries) {}

  private static final String NAME = "Jointly checkpoint ";
  private static final String FIRST_LINE = NAME + "1\n";
  private static final int TRAILER = Long.BYTES + Integer.BYTES;
  private static final int BUFFER = 1 << 20;

  private final Path file;

  /** The size and checksum of the file as it was last read or written. */
  private long size;

  private int checksum;

  CheckpointFormat(Path file) {
    this.file = file;
  }

  /** Nothing if the file is missing or empty. Any other file must be a sound checkpoint. */
  Optional<Contents> read() throws IOException {
    size = Files.exists(file) ? Files.size(file) : 0;
    if (size == 0) {
      return Optional.empty();
    }
    requireVersion();
    long index = verify();
    try (DataInputStream in = openAt(index)) {
      CheckpointHeader header =
          new CheckpointHeader(
              text(in), text(in), in.readLong(), text(in), text(in), text(in), text(in));
      List<CheckpointEntry> entries = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        String sum = text(in);
        String program = text(in);
        CheckpointEntry entry =
            new CheckpointEntry(
                sum,
                program,
                new JobProgress(ArrayCodec.ints(in), in.readLong(), ArrayCodec.doubles(in)));
        entry.sliceFraction = in.readDouble();
        entry.offset = in.readLong();
        entry.length = in.readLong();
        entries.add(entry);
      }
      return Optional.of(new Contents(header, entries));
    }
  }

  private void requireVersion() throws IOException {
    String start;
    try (InputStream in = Files.newInputStream(file)) {
      start = new String(in.readNBytes(FIRST_LINE.length() + 8), US_ASCII);
    }
    Matcher version = Pattern.compile(NAME + "([1-9][0-9]*)\n").matcher(start);
    if (!version.lookingAt()) {
      throw start.startsWith(NAME) || NAME.startsWith(start)
          ? damaged()
          : refusal("this is not a checkpoint, so it is left as it is; name another file");
    }
    if (!start.startsWith(FIRST_LINE)) {
      throw refusal(
          "this checkpoint has version %s of the format, and needs a later release of Jointly"
              .formatted(version.group(1)));
    }
  }

  /** Checks every byte, and returns where the index starts. */
  private long verify() throws IOException {
    if (size < FIRST_LINE.length() + TRAILER) {
      throw damaged();
    }
    CRC32C crc = new CRC32C();
    try (DataInputStream in =
        new DataInputStream(new CheckedInputStream(Files.newInputStream(file), crc))) {
      copy(in, OutputStream.nullOutputStream(), size - TRAILER);
      long index = in.readLong();
      checksum = (int) crc.getValue();
      if (in.readInt() != checksum) {
        throw damaged();
      }
      return index;
    }
  }

  /** Takes a run up at the state that an entry points to. */
  void restore(CheckpointEntry entry, ProgramRun run) throws IOException {
    requireUnchanged();
    try (DataInputStream in = openAt(entry.offset)) {
      run.restore(in);
    }
  }

  /**
   * Replaces the file, and points the entries into the new one.
   *
   * @param paused runs that have paused within a slice; the other entries keep the states that they
   *     have
   */
  void write(
      CheckpointHeader header,
      List<CheckpointEntry> entries,
      Map<CheckpointEntry, ProgramRun> paused)
      throws IOException {
    if (Files.exists(file)) {
      requireUnchanged();
    } else {
      entries.forEach(entry -> entry.sliceFraction = 0);
    }
    long[] offsets = new long[entries.size() + 1];
    double[] sliceFraction =
        entries.stream()
            .mapToDouble(
                e -> paused.containsKey(e) ? paused.get(e).sliceFraction() : e.sliceFraction)
            .toArray();
    ChecksumStream counted = new ChecksumStream();
    OutputFile.writeDurably(
        file,
        draft -> {
          DataOutputStream out =
              new DataOutputStream(
                  new CheckedOutputStream(new BufferedOutputStream(draft, BUFFER), counted));
          out.write(FIRST_LINE.getBytes(US_ASCII));
          offsets[0] = counted.bytes;
          for (int i = 0; i < entries.size(); i++) {
            writeState(entries.get(i), paused.get(entries.get(i)), out);
            offsets[i + 1] = counted.bytes;
          }
          writeIndex(header, entries, sliceFraction, offsets, out);
          out.writeLong(offsets[entries.size()]);
          counted.recorded = (int) counted.getValue();
          out.writeInt(counted.recorded);
          out.flush();
        });
    size = counted.bytes;
    checksum = counted.recorded;
    for (int i = 0; i < entries.size(); i++) {
      entries.get(i).sliceFraction = sliceFraction[i];
      entries.get(i).offset = offsets[i];
      entries.get(i).length = offsets[i + 1] - offsets[i];
    }
  }

  private void writeState(CheckpointEntry entry, @Nullable ProgramRun run, DataOutputStream out)
      throws IOException {
    if (run != null) {
      run.save(out);
    } else if (entry.sliceFraction > 0) {
      try (DataInputStream in = openAt(entry.offset)) {
        copy(in, out, entry.length);
      }
    }
  }

  private static void writeIndex(
      CheckpointHeader header,
      List<CheckpointEntry> entries,
      double[] sliceFraction,
      long[] offsets,
      DataOutputStream out)
      throws IOException {
    write(out, header.release(), header.backend());
    out.writeLong(header.maxBytes());
    write(out, header.question(), header.inputs(), header.graph(), header.goal());
    out.writeInt(entries.size());
    for (int i = 0; i < entries.size(); i++) {
      CheckpointEntry entry = entries.get(i);
      write(out, entry.sum, entry.program);
      ArrayCodec.write(out, entry.progress.sliced());
      out.writeLong(entry.progress.next());
      ArrayCodec.write(out, entry.progress.numbers());
      out.writeDouble(sliceFraction[i]);
      out.writeLong(offsets[i]);
      out.writeLong(offsets[i + 1] - offsets[i]);
    }
  }

  /** A file that anything else has written since is not this run's to read or replace. */
  private void requireUnchanged() throws IOException {
    boolean same = Files.size(file) == size;
    if (same && size > 0) {
      try (DataInputStream in = openAt(size - Integer.BYTES)) {
        same = in.readInt() == checksum;
      }
    }
    if (!same) {
      throw new IOException("something else has written to it, such as a second run");
    }
  }

  private DataInputStream openAt(long offset) throws IOException {
    InputStream in = Files.newInputStream(file);
    try {
      in.skipNBytes(offset);
    } catch (IOException e) {
      in.close();
      throw e;
    }
    return new DataInputStream(new BufferedInputStream(in));
  }

  private static void copy(DataInputStream in, OutputStream out, long bytes) throws IOException {
    byte[] buffer = new byte[(int) Math.min(bytes, BUFFER)];
    for (long left = bytes; left > 0; left -= buffer.length) {
      int count = (int) Math.min(left, buffer.length);
      in.readFully(buffer, 0, count);
      out.write(buffer, 0, count);
    }
  }

  private static void write(DataOutputStream out, String... texts) throws IOException {
    for (String text : texts) {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  private static String text(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readInt()), UTF_8);
  }

  private BadInputException damaged() {
    return refusal("this checkpoint is damaged or truncated; delete it to start again");
  }

  BadInputException refusal(String cause) {
    return new BadInputException(file + ": " + cause);
  }
}
