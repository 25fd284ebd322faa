package dev.jointly.spark;

import dev.jointly.schedule.Cluster.Batch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch as bytes, which any of Spark's serialisers can carry, and each executor unpacks once.
 *
 * <p>The engine's values are not serialisable, so that they promise no stored form. Each travels as
 * the arguments of its constructor, between processes that run the same jar.
 */
final class Parcel implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A value's fields, and the constructor that takes them in that order. */
  private record Shape(List<Field> fields, Constructor<?> constructor) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<Field> fields =
              Arrays.stream(type.getDeclaredFields())
                  .filter(field -> !Modifier.isStatic(field.getModifiers()))
                  .toList();
          fields.forEach(field -> field.setAccessible(true));
          try {
            Constructor<?> constructor =
                type.getDeclaredConstructor(
                    fields.stream().map(Field::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return new Shape(fields, constructor);
          } catch (NoSuchMethodException e) {
            throw new LinkageError(type + " is in a batch, so it should be a record", e);
          }
        }
      };

  private record Parts(Class<?> type, Object[] values) implements Serializable {
    private Object readResolve() throws ObjectStreamException {
      try {
        return SHAPES.get(type).constructor.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw new InvalidObjectException(type.getName(), e);
      }
    }
  }

  private static final class Packer extends ObjectOutputStream {
    Packer(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) throws IOException {
      if (value instanceof Serializable) {
        return value;
      }
      if (value instanceof List<?> view) {
        return new ArrayList<>(view);
      }
      List<Field> fields = SHAPES.get(value.getClass()).fields;
      Object[] values = new Object[fields.size()];
      try {
        for (int i = 0; i < values.length; i++) {
          values[i] = fields.get(i).get(value);
        }
      } catch (IllegalAccessException e) {
        throw new IOException(e);
      }
      return new Parts(value.getClass(), values);
    }
  }

  private final byte[] bytes;
  private transient @Nullable Batch batch;

  Parcel(Batch batch) {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    try (Packer packer = new Packer(buffer)) {
      packer.writeObject(batch);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    bytes = buffer.toByteArray();
  }

  /** How many bytes travel. */
  int size() {
    return bytes.length;
  }

  synchronized Batch batch() {
    if (batch == null) {
      try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
        batch = (Batch) in.readObject();
      } catch (IOException | ClassNotFoundException e) {
        throw new IllegalStateException("the driver and the executors need the same Jointly", e);
      }
    }
    return batch;
  }
}
