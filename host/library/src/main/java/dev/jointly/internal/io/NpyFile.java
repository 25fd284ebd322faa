package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.files.InputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.model.ConditionalTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An array in NumPy's format.
 *
 * @param values in row-major order, whatever the file's order
 * @param relativeError the rounding of the file's number type, where it is coarser than a double
 */
record NpyFile(int[] shape, double[] values, double relativeError) {
  private static final String MAGIC = "\u0093NUMPY";
  private static final int MAX_HEADER_LENGTH = 1 << 16;
  private static final int MAX_AXES = 1024;
  private static final int MIN_BYTES_MAPPED = 1 << 20;
  private static final int CHUNK_BYTES = 1 << 18;
  private static final long MAX_BYTES = 2L << 30;
  private static final List<String> TYPES =
      List.of("f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1");

  static boolean hasExtension(Path file) {
    return InputFile.extension(file).equals("npy");
  }

  /** What a file says of its array, whose {@code bytes} of data begin at {@code offset}. */
  private record Header(String type, int[] shape, boolean fortranOrder, long offset, long bytes) {}

  private interface Reader<T> {
    T read(Header header, InputStream data) throws IOException;
  }

  static NpyFile read(Path file) {
    return open(file, NpyFile::copy);
  }

  static int[] shape(Path file) {
    return open(file, (header, _) -> header.shape());
  }

  /**
   * The entries, if they are many and laid out as this machine lays out doubles. They stay in the
   * file, until nothing refers to them any more.
   */
  static Optional<MemorySegment> map(Path file) {
    String doubles = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN) ? "<f8" : ">f8";
    return open(
        file,
        (header, _) -> {
          if (InputFile.isGzip(file)
              || !header.type().equals(doubles)
              || header.fortranOrder()
              || header.bytes() < MIN_BYTES_MAPPED
              || header.offset() % Double.BYTES != 0) {
            return Optional.empty();
          }
          try (FileChannel data = FileChannel.open(file)) {
            return Optional.of(
                data.map(
                    FileChannel.MapMode.READ_ONLY,
                    header.offset(),
                    header.bytes(),
                    Arena.ofAuto()));
          }
        });
  }

  private static <T> T open(Path file, Reader<T> reader) {
    try (InputFile in = new InputFile(file, MAX_BYTES)) {
      return reader.read(header(in, in.size(), InputFile.isGzip(file)), in);
    } catch (IOException e) {
      throw Places.unusable(file, e);
    } catch (BadInputException e) {
      throw Places.at(file, e);
    }
  }

  /** The size of a packed file is only an upper bound. */
  private static Header header(InputStream in, long size, boolean packed) throws IOException {
    if (!new String(in.readNBytes(MAGIC.length()), ISO_8859_1).equals(MAGIC)) {
      throw new BadInputException("this is not a .npy file, as numpy.save writes them");
    }
    int version = bytes(in, 2).get();
    if (version < 1 || version > 3) {
      throw new BadInputException(
          "the format's version is " + version + ", and only 1 to 3 are known");
    }
    boolean firstVersion = version == 1;
    int length = firstVersion ? bytes(in, 2).getChar() : bytes(in, 4).getInt();
    if (length < 0 || length > MAX_HEADER_LENGTH) {
      throw new BadInputException(
          "the header is damaged, or has over " + MAX_HEADER_LENGTH + " bytes");
    }
    String header = new String(bytes(in, length).array(), ISO_8859_1);
    String type = field(header, "descr", "['\"]([^'\"]*)");
    if (type.length() != 3
        || "<>|=".indexOf(type.charAt(0)) < 0
        || !TYPES.contains(type.substring(1))) {
      throw new BadInputException(
          "the array's type is " + Words.quote(type) + "; save it as float64 or float32");
    }
    int[] shape =
        Arrays.stream(field(header, "shape", "\\(([^)]*)\\)").split("[, L]+", -1))
            .filter(word -> !word.isEmpty())
            .mapToInt(word -> Numbers.whole(word, "an axis", 1, ConditionalTable.MAX_CELLS))
            .toArray();
    if (shape.length > MAX_AXES) {
      throw new BadInputException("an array may have " + MAX_AXES + " axes");
    }
    int[] axes = IntStream.range(0, shape.length).toArray();
    double cells = Tables.cells(axes, shape);
    int width = type.charAt(2) - '0';
    long offset = length + (firstVersion ? 10L : 12L);
    long available = size - offset;
    if (packed ? cells * width > available : cells * width != available) {
      throw new BadInputException(
          "the shape %s needs %s bytes of data, but the file has %s%s"
              .formatted(
                  Arrays.toString(shape),
                  Words.number(cells * width),
                  packed ? "at most " : "",
                  available));
    }
    if (cells > ConditionalTable.MAX_CELLS) {
      throw new BadInputException("an array may have " + ConditionalTable.MAX_CELLS + " cells");
    }
    return new Header(
        type,
        shape,
        field(header, "fortran_order", "(True|False)").equals("True"),
        offset,
        (long) (cells * width));
  }

  private static NpyFile copy(Header header, InputStream in) throws IOException {
    int[] shape = header.shape();
    int[] axes = IntStream.range(0, shape.length).toArray();
    double[] values = data(in, header.type(), (int) Tables.cells(axes, shape));
    if (in.read() >= 0) {
      throw new BadInputException(
          "the file goes on after the data of the shape " + Arrays.toString(shape));
    }
    if (header.fortranOrder()) {
      int[] reversed = Arrays.stream(axes).map(axis -> axes.length - 1 - axis).toArray();
      values =
          Tables.restrict(new Factor(reversed, values), axes, new int[axes.length], shape)
              .logValues();
    }
    double rounding =
        switch (header.type().substring(1)) {
          case "f4" -> 0x1p-24;
          case "f2" -> 0x1p-11;
          default -> 0;
        };
    return new NpyFile(shape, values, rounding);
  }

  private static double[] data(InputStream in, String type, int cells) throws IOException {
    int width = type.charAt(2) - '0';
    char kind = type.charAt(1);
    double[] values = new double[cells];
    for (int done = 0; done < cells; ) {
      int count = Math.min(cells - done, CHUNK_BYTES / width);
      ByteBuffer chunk = bytes(in, count * width);
      chunk.order(type.charAt(0) == '>' ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      for (int end = done + count; done < end; done++) {
        values[done] = kind == 'f' ? floating(chunk, width) : whole(chunk, width, kind);
      }
    }
    return values;
  }

  private static double floating(ByteBuffer chunk, int width) {
    return switch (width) {
      case 8 -> chunk.getDouble();
      case 4 -> chunk.getFloat();
      default -> Float.float16ToFloat(chunk.getShort());
    };
  }

  private static double whole(ByteBuffer chunk, int width, char kind) {
    long signed =
        switch (width) {
          case 8 -> chunk.getLong();
          case 4 -> chunk.getInt();
          case 2 -> chunk.getShort();
          default -> chunk.get();
        };
    if (kind == 'b') {
      return signed == 0 ? 0 : 1;
    }
    return (double) signed + (kind == 'u' && signed < 0 ? Math.scalb(1.0, 8 * width) : 0);
  }

  private static ByteBuffer bytes(InputStream in, int count) throws IOException {
    byte[] bytes = new byte[count];
    if (in.readNBytes(bytes, 0, count) < count) {
      throw new BadInputException("the file is truncated");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static String field(String header, String key, String value) {
    Matcher matcher = Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + value).matcher(header);
    if (!matcher.find()) {
      throw new BadInputException("the header has no '" + key + "' for a plain array of numbers");
    }
    return matcher.group(1);
  }

  /** Writes little-endian float64 in C order. */
  static void write(OutputStream out, int[] shape, double[] values) throws IOException {
    String axes = Arrays.stream(shape).mapToObj(n -> n + ",").collect(Collectors.joining(" "));
    String header = "{'descr': '<f8', 'fortran_order': False, 'shape': (" + axes + "), }";
    // The format asks that the data start at a multiple of 64 bytes.
    header += " ".repeat(Math.floorMod(-(10 + header.length() + 1), 64)) + "\n";
    ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    chunk.put(MAGIC.getBytes(ISO_8859_1)).put((byte) 1).put((byte) 0);
    chunk.putShort((short) header.length()).put(header.getBytes(ISO_8859_1));
    for (double value : values) {
      if (!chunk.hasRemaining()) {
        out.write(chunk.array());
        chunk.clear();
      }
      chunk.putDouble(value);
    }
    out.write(chunk.array(), 0, chunk.position());
  }
}
