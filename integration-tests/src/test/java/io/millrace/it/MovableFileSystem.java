package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * Shows any local directory under one fixed address. The two tiers of a table name each other by
 * their full locations, which thus stay true wherever the directory is moved.
 */
final class MovableFileSystem extends RawLocalFileSystem {
  static final String ADDRESS = "movable://stored";
  static final String CLASS_KEY = "fs.movable.impl";
  static final String DIRECTORY_KEY = "fs.movable.directory";

  private static volatile Pattern haltsAt;
  private static volatile boolean isHalted;

  /**
   * Leaves what a writer would that died just before a step, such as {@code rename .*LATEST}. A
   * step is {@code create}, {@code rename} or {@code delete}, and the path that it makes or
   * removes.
   */
  static void dieBefore(String step, ThrowingCallable writer) {
    haltsAt = Pattern.compile(step);
    try {
      // A writer that has committed may well report success.
      Throwable failure = catchThrowable(writer);
      assertThat(isHalted).as("reached '%s', with %s", step, failure).isTrue();
    } finally {
      haltsAt = null;
      isHalted = false;
    }
  }

  @Override
  public URI getUri() {
    return URI.create(ADDRESS);
  }

  @Override
  public File pathToFile(Path path) {
    return new File(getConf().get(DIRECTORY_KEY), path.toUri().getPath());
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {
    // Hadoop would start a process for each file.
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    step("create", path);
    return super.createOutputStreamWithMode(path, append, permission);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    step("rename", to);
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    step("delete", path);
    return super.delete(path, recursive);
  }

  private static void step(String action, Path path) throws IOException {
    Pattern last = haltsAt;
    if (last != null
        && (isHalted || last.matcher(action + " " + path.toUri().getPath()).matches())) {
      isHalted = true;
      throw new IOException("halted");
    }
  }
}
