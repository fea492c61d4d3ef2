package io.millrace.core.io;

import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.value.Location;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * The local file system, through {@code java.nio}: Hadoop's replaces the target of a rename and
 * leaves checksum files behind.
 *
 * @param durable whether to flush to the device; off for scratch files
 */
public record LocalStorage(boolean durable) implements Storage {
  private static final int CREATE_ATTEMPTS = 5;
  private static final int WRITE_BUFFER_BYTES = 64 * 1024;

  @Override
  public InputFile open(Location file, long length) {
    InputFile input = open(file);
    if (input.length() != length) {
      input.close();
      throw StorageException.wrongLength(file, input.length(), length);
    }
    return input;
  }

  @Override
  public InputFile open(Location file) {
    try {
      return LocalInputFile.open(file, path(file));
    } catch (NoSuchFileException e) {
      throw StorageException.missing(file);
    } catch (IOException e) {
      throw StorageException.failed("open", file, e);
    }
  }

  @Override
  public Optional<byte[]> readIfExists(Location file) {
    try {
      return Optional.of(Files.readAllBytes(path(file)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw StorageException.failed("read", file, e);
    }
  }

  @Override
  public OutputStream create(Location file) {
    try {
      return create(path(file));
    } catch (IOException e) {
      throw StorageException.failed("create", file, e);
    }
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] content) {
    Path target = path(file);
    Path temporary = temporaryBeside(target);
    try {
      try (OutputStream out = create(temporary)) {
        out.write(content);
      }
      // A rename would replace the target; a link fails if it exists.
      if (!link(target, temporary)) {
        return false;
      }
      syncParent(target);
      return true;
    } catch (IOException e) {
      throw StorageException.failed("publish", file, e);
    } finally {
      temporary.toFile().delete();
    }
  }

  @Override
  public void overwrite(Location file, byte[] content) {
    replace(file, out -> out.write(content));
  }

  @Override
  public void overwriteUnflushed(Location file, byte[] content) {
    try {
      // A new directory must last all the same, since durable files may follow in it.
      createDirectories(parent(path(file)));
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    }
    new LocalStorage(false).overwrite(file, content);
  }

  @Override
  public void copy(InputFile source, Location file) {
    replace(file, source::transferTo);
  }

  @Override
  public void link(Location existing, Location link) {
    Path target = path(link);
    try {
      createDirectories(parent(target));
      Files.createLink(target, path(existing).toRealPath());
      syncParent(target);
    } catch (IOException e) {
      throw StorageException.failed("link", existing, e);
    }
  }

  @Override
  public boolean exists(Location location) {
    // Files.exists would also answer false when it cannot tell.
    return status(location).isPresent();
  }

  @Override
  public Optional<Entry> status(Location file) {
    try {
      return entry(path(file));
    } catch (IOException e) {
      if (liesBelowAFile(path(file))) {
        return Optional.empty();
      }
      throw StorageException.failed("read", file, e);
    }
  }

  @Override
  public List<Entry> list(Location directory) {
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(path(directory))) {
      for (Path child : children) {
        entry(child).ifPresent(entries::add);
      }
      return entries;
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw StorageException.failed("list", directory, requireNonNull(e.getCause()));
    } catch (IOException e) {
      throw StorageException.failed("list", directory, e);
    }
  }

  @Override
  public void createDirectory(Location directory) {
    try {
      createDirectories(path(directory));
    } catch (IOException e) {
      throw StorageException.failed("create", directory, e);
    }
  }

  @Override
  public boolean renameDirectory(Location from, Location to) {
    try {
      Files.move(path(from), path(to));
      syncParent(path(to));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      throw StorageException.failed("rename", from, e);
    }
  }

  @Override
  public void delete(Location file) {
    try {
      Files.deleteIfExists(path(file));
    } catch (IOException e) {
      throw StorageException.failed("delete", file, e);
    }
  }

  @Override
  public void deleteTree(Location directory) {
    try {
      deleteTree(path(directory));
    } catch (IOException e) {
      throw StorageException.failed("delete", directory, e);
    }
  }

  private void replace(Location file, Content content) {
    Path target = path(file);
    Path temporary = temporaryBeside(target);
    try {
      try (OutputStream out = create(temporary)) {
        content.writeTo(out);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
      syncParent(target);
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    } finally {
      temporary.toFile().delete();
    }
  }

  private static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
        for (Path child : children) {
          deleteTree(child);
        }
      } catch (NoSuchFileException deletedMeanwhile) {
        return;
      }
    }
    Files.deleteIfExists(path);
  }

  private OutputStream create(Path file) throws IOException {
    FileChannel channel = createWithDirectories(file);
    return new BufferedOutputStream(Channels.newOutputStream(channel), WRITE_BUFFER_BYTES) {
      @Override
      public void close() throws IOException {
        if (!channel.isOpen()) {
          return;
        }
        try (channel) {
          flush();
          if (durable) {
            channel.force(true);
          }
        }
        syncParent(file);
      }
    };
  }

  // Expiry may take an empty directory away before the file is in it.
  private FileChannel createWithDirectories(Path file) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        createDirectories(parent(file));
        return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      } catch (NoSuchFileException e) {
        if (attempt == CREATE_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private void createDirectories(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      createDirectories(parent(directory));
      Files.createDirectories(directory);
      syncParent(directory);
    }
  }

  // A new name is on the device only once its directory is.
  private void syncParent(Path path) throws IOException {
    if (durable && path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (FileChannel directory = FileChannel.open(parent(path), StandardOpenOption.READ)) {
        directory.force(true);
      }
    }
  }

  /**
   * False if another file has the name. NFS repeats a call whose reply was lost, and refuses it.
   */
  static boolean link(Path link, Path existing) throws IOException {
    try {
      Files.createLink(link, existing);
      return true;
    } catch (FileAlreadyExistsException taken) {
      try {
        return Files.isSameFile(link, existing);
      } catch (NoSuchFileException deletedMeanwhile) {
        return false;
      }
    }
  }

  private static boolean liesBelowAFile(Path path) {
    Path parent = path.getParent();
    return parent != null && (Files.isRegularFile(parent) || liesBelowAFile(parent));
  }

  private static Optional<Entry> entry(Path child) throws IOException {
    try {
      BasicFileAttributes file = Files.readAttributes(child, BasicFileAttributes.class);
      String name = Objects.toString(child.getFileName(), "");
      return Optional.of(
          new Entry(name, file.isDirectory(), file.size(), file.lastModifiedTime().toMillis()));
    } catch (NoSuchFileException deletedMeanwhile) {
      return Optional.empty();
    }
  }

  private static Path temporaryBeside(Path target) {
    return target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID() + ".tmp");
  }

  private static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  private static Path path(Location location) {
    try {
      return Path.of(location.localPath()).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new MillraceException(
          "Cannot use %s as a local path: %s. Non-ASCII names need a UTF-8 locale (LC_ALL=C.UTF-8)."
              .formatted(location, e.getReason()),
          e);
    }
  }
}
