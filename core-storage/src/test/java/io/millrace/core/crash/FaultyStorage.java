package io.millrace.core.crash;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.value.Location;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Local storage that goes wrong at one of its operations, those on open files included. */
public final class FaultyStorage {
  private static final Set<String> CHANGING =
      Set.of(
          "create",
          "finish",
          "putIfAbsent",
          "overwrite",
          "overwriteUnflushed",
          "copy",
          "createDirectory",
          "renameDirectory",
          "delete",
          "deleteTree");

  public enum Fault {
    /** The operation does nothing, and fails. */
    FAIL,
    /** The operation succeeds, and fails. */
    LOSE_REPLY,
    /** Neither this operation nor any later one does anything, as when a process dies. */
    HALT
  }

  private final Fault fault;
  private int countdown;
  private String struck;

  /**
   * Strikes at the operation with this index. A lost reply and a halt count only operations that
   * change something: at a read, the one is a failure and the other a halt at the next change.
   */
  public FaultyStorage(Fault fault, int index) {
    this.fault = fault;
    this.countdown = index;
  }

  public Storage storage() {
    return watch(Storage.class, new LocalStorage(false));
  }

  /** The operation that went wrong; empty if there were too few. */
  public synchronized Optional<String> struck() {
    return Optional.ofNullable(struck);
  }

  private <T> T watch(Class<T> type, T real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class
                  || Set.of("close", "length", "location", "requireChangeable")
                      .contains(method.getName())) {
                return invoke(real, method, arguments);
              }
              Location file =
                  real instanceof InputFile input
                      ? input.location()
                      : (Location) arguments[method.getName().equals("copy") ? 1 : 0];
              Object result =
                  operate(method.getName(), file, () -> invoke(real, method, arguments));
              return result instanceof InputFile input
                  ? watch(InputFile.class, input)
                  : result instanceof OutputStream out ? new Output(out, file) : result;
            }));
  }

  private Object operate(String name, Location file, Supplier<Object> operation) {
    boolean strikes = strikes(name, file);
    Object result = strikes && fault != Fault.LOSE_REPLY ? null : operation.get();
    if (strikes) {
      throw ObservedStorage.fault(file);
    }
    return result;
  }

  private synchronized boolean strikes(String name, Location file) {
    if (struck != null) {
      return fault == Fault.HALT;
    } else if ((fault == Fault.FAIL || CHANGING.contains(name)) && countdown-- == 0) {
      struck = name + " of " + file;
    }
    return struck != null;
  }

  private static Object invoke(Object real, Method method, Object[] arguments) {
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw (RuntimeException) e.getCause();
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  /** Holds back half of the file until it is closed, so that a fault leaves a torn one. */
  private final class Output extends ByteArrayOutputStream {
    private final OutputStream real;
    private final Location file;
    private boolean closed;

    Output(OutputStream real, Location file) {
      this.real = real;
      this.file = file;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        boolean strikes = strikes("finish", file);
        try (real) {
          real.write(buf, 0, strikes && fault != Fault.LOSE_REPLY ? count / 2 : count);
        }
        if (strikes) {
          throw new IOException("injected fault");
        }
      }
    }
  }
}
