package io.millrace.core.metadata;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of a snapshot file. */
public final class SnapshotJson {
  private static final String BASE = "baseManifestList";
  private static final String DELTA = "deltaManifestList";
  private static final String CHANGELOG = "changelogManifestList";

  private SnapshotJson() {}

  public static Snapshot read(Json json) {
    return new Snapshot(
        json.number("id"),
        json.textOrNull("uuid"),
        json.number("schemaId"),
        new Snapshot.Manifests(
            readList(json, BASE),
            readList(json, DELTA),
            json.node().hasNonNull(CHANGELOG) ? readList(json, CHANGELOG) : null,
            json.textOrNull("indexManifest")),
        new Snapshot.Commit(
            json.text("commitUser"),
            json.number("commitIdentifier"),
            readKind(json),
            json.number("timeMillis"),
            json.textOrNull("operation"),
            json.textOrNull("writerVersion")),
        new Snapshot.Counts(
            json.numberOrNull("totalRecordCount"),
            json.numberOrNull("deltaRecordCount"),
            json.numberOrNull("changelogRecordCount")),
        new Snapshot.Inherited(
            json.numberOrNull("watermark"),
            json.textOrNull("statistics"),
            json.numberOrNull("nextRowId")),
        json.node().hasNonNull("properties") ? json.textMap("properties") : Map.of());
  }

  public static byte[] write(Snapshot snapshot) {
    return Json.toBytes(tree(snapshot));
  }

  public static ObjectNode tree(Snapshot snapshot) {
    ObjectNode root =
        Json.newFile(snapshot.id())
            .put("uuid", snapshot.uuid())
            .put("schemaId", snapshot.schemaId());
    writeList(root, BASE, snapshot.manifests().base());
    writeList(root, DELTA, snapshot.manifests().delta());
    writeList(root, CHANGELOG, snapshot.manifests().changelog());
    root.put("indexManifest", snapshot.manifests().index())
        .put("commitUser", snapshot.commit().user())
        .put("writerVersion", snapshot.commit().writerVersion())
        .put("commitIdentifier", snapshot.commit().identifier())
        .put("commitKind", snapshot.commit().kind().name())
        .put("timeMillis", snapshot.commit().timeMillis())
        .put("operation", snapshot.commit().operation())
        .put("totalRecordCount", snapshot.counts().total())
        .put("deltaRecordCount", snapshot.counts().delta())
        .put("changelogRecordCount", snapshot.counts().changelog())
        .put("watermark", snapshot.inherited().watermark())
        .put("statistics", snapshot.inherited().statistics())
        .put("nextRowId", snapshot.inherited().nextRowId());
    if (!snapshot.properties().isEmpty()) {
      new TreeMap<>(snapshot.properties()).forEach(root.putObject("properties")::put);
    }
    return root;
  }

  private static Snapshot.Kind readKind(Json json) {
    String name = json.text("commitKind");
    return Stream.of(Snapshot.Kind.values())
        .filter(kind -> kind.name().equals(name))
        .findFirst()
        .orElseThrow(() -> json.unsupported("the commit kind " + name));
  }

  private static Snapshot.ListFile readList(Json json, String key) {
    return new Snapshot.ListFile(json.text(key), json.numberOrNull(key + "Size"));
  }

  private static void writeList(ObjectNode root, String key, Snapshot.@Nullable ListFile list) {
    if (list != null) {
      root.put(key, list.name()).put(key + "Size", list.length());
    }
  }
}
