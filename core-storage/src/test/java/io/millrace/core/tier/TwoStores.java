package io.millrace.core.tier;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Local directories that act as two stores: a deleted file fails its readers, as on HDFS. */
final class TwoStores {
  final AtomicLong remoteCalls = new AtomicLong();
  final AtomicLong remoteBytes = new AtomicLong();
  final Storage storage;
  volatile boolean isRemoteDown;
  volatile boolean isRemoteCostly;
  volatile BiConsumer<String, Location> observer = (call, location) -> {};

  private final Storage local = new LocalStorage(false);
  private final String remote;

  TwoStores(Path remote) {
    this.remote = Location.of(remote).text();
    storage =
        (Storage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Storage.class},
                (proxy, method, arguments) -> call(method, arguments));
  }

  private Object call(Method method, Object[] arguments) throws Throwable {
    for (Object argument : arguments == null ? new Object[0] : arguments) {
      if (argument instanceof Location location && !method.getName().equals("isCostly")) {
        before(method.getName(), location);
      }
    }
    try {
      Object result = method.invoke(local, arguments);
      return result instanceof InputFile file ? new Watched(file) : result;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private void before(String call, Location location) {
    observer.accept(call, location);
    if (location.text().startsWith(remote)) {
      remoteCalls.incrementAndGet();
      if (isRemoteDown) {
        throw ObservedStorage.fault(location);
      }
    }
  }

  private final class Watched implements InputFile {
    private final InputFile file;

    Watched(InputFile file) {
      this.file = file;
    }

    @Override
    public Location location() {
      return file.location();
    }

    @Override
    public long length() {
      return file.length();
    }

    @Override
    public void read(long position, byte[] buffer, int offset, int length) {
      before("fetch", location());
      if (!local.exists(location())) {
        throw StorageException.failed("read", location(), new IOException("a block is lost"));
      }
      remoteBytes.addAndGet(location().text().startsWith(remote) ? length : 0);
      file.read(position, buffer, offset, length);
    }

    @Override
    public boolean isCostly() {
      return isRemoteCostly && location().text().startsWith(remote);
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
