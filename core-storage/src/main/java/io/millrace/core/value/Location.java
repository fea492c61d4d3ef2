package io.millrace.core.value;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.millrace.core.MillraceException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The place of a file or directory: {@code scheme://authority/path} or an absolute local path. It
 * is plain text as in Hadoop's paths, with no escaping, so spaces and {@code %} stand for
 * themselves.
 */
public record Location(@JsonValue String text) implements Serializable {
  private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):/");

  private static final Pattern FILE_SCHEME = Pattern.compile("^(?i)file:(//(localhost)?(?=/))?");

  // A user, with a password or before a bucket. A number after the colon is a port.
  private static final Pattern CREDENTIALS =
      Pattern.compile("(?i)[a-z][a-z0-9+.-]*://[^/@:\\[]*:(?!\\d+/)[^@]*@|(s3a?|oss)://[^/]*@");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Location {
    if (text.indexOf('@') >= 0 && CREDENTIALS.matcher(text).lookingAt()) {
      throw new MillraceException(
          "Cannot use the location %s://...%s: it holds credentials, which would reach logs. Set them in Hadoop's configuration or the catalog's options."
              .formatted(
                  text.substring(0, text.indexOf(':')), text.substring(text.lastIndexOf('@'))));
    }
    while (text.length() > 1 && text.endsWith("/") && !text.endsWith(":/")) {
      text = text.substring(0, text.length() - 1);
    }
  }

  public static Location of(Path localPath) {
    return new Location(localPath.toAbsolutePath().toString());
  }

  /** The scheme in lower case; {@code file} if there is none. */
  public String scheme() {
    Matcher matcher = SCHEME.matcher(text);
    return matcher.lookingAt() ? matcher.group(1).toLowerCase(Locale.ROOT) : "file";
  }

  /**
   * Whether directories here exist by themselves, have times and can be moved atomically. In an
   * object store they are only the beginnings of names.
   */
  public boolean hasRealDirectories() {
    String scheme = scheme();
    return scheme.equals("file") || scheme.equals("hdfs") || scheme.equals("viewfs");
  }

  /** The bucket, or the host and port, of a location with a scheme; empty if it names none. */
  public String authority() {
    return text.substring(Math.min(text.indexOf(':') + 3, pathStart()), pathStart());
  }

  /** What follows the authority, as Hadoop reads it: with single slashes, and without dot steps. */
  public String path() {
    return normalize(text.substring(pathStart()));
  }

  /** A local location as the operating system spells it. */
  public String localPath() {
    return FILE_SCHEME.matcher(text).replaceFirst("");
  }

  public Location child(String relativePath) {
    return new Location(text.endsWith("/") ? text + relativePath : text + "/" + relativePath);
  }

  public Location parent() {
    return new Location(text.substring(0, text.lastIndexOf('/') + 1));
  }

  public String name() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  @Override
  public String toString() {
    return text;
  }

  /** The same file or directory below another root. */
  public Location moved(Location root, Location otherRoot) {
    if (equals(root)) {
      return otherRoot;
    }
    String prefix = root.child("x").text;
    prefix = prefix.substring(0, prefix.length() - 1);
    if (!text.startsWith(prefix)) {
      throw new IllegalArgumentException(this + " is not below " + root);
    }
    return otherRoot.child(text.substring(prefix.length()));
  }

  /** Whether this is a directory or lies below it, however the two are spelled. */
  public boolean isWithin(Location directory) {
    return plain().startsWith(directory.plain());
  }

  public boolean isSameAs(Location other) {
    return plain().equals(other.plain());
  }

  /** One spelling for each place, which ends in a slash. */
  private String plain() {
    String place =
        switch (scheme()) {
          case "file" -> normalize(localPath());
          case "s3" -> "s3a://" + authority() + path();
          default -> scheme() + "://" + authority() + path();
        };
    return place.endsWith("/") ? place : place + "/";
  }

  private static String normalize(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }

  private int pathStart() {
    int afterScheme = text.indexOf(':') + 1;
    if (!text.startsWith("//", afterScheme)) {
      return afterScheme;
    }
    int slash = text.indexOf('/', afterScheme + 2);
    return slash < 0 ? text.length() : slash;
  }
}
