// Google's predefined roles, cut down to the permissions that the emulator asks for.

const of = (prefix: string, verbs: string): string[] => verbs.split(" ").map((verb) => `${prefix}.${verb}`);

const seesProjects = of("resourcemanager.projects", "get list");
const readSessions = of("bigquery.readsessions", "create getData update");
const metadataViewer = [
  ...seesProjects,
  ...of("bigquery.datasets", "get getIamPolicy"),
  ...of("bigquery.tables", "get getIamPolicy list"),
  ...of("bigquery.routines", "get list"),
  ...of("bigquery.models", "getMetadata list"),
];
const dataViewer = [...metadataViewer, ...of("bigquery.tables", "createSnapshot export getData")];
const dataEditor = [
  ...dataViewer,
  "bigquery.datasets.create",
  ...of("bigquery.tables", "create delete restoreSnapshot update updateData"),
  ...of("bigquery.routines", "create delete update"),
];
const dataOwner = [
  ...dataEditor,
  ...of("bigquery.datasets", "delete setIamPolicy update"),
  ...of("bigquery.tables", "deleteSnapshot setCategory setColumnDataPolicy setIamPolicy"),
  ...of("bigquery.routines", "getIamPolicy setIamPolicy"),
  ...of("bigquery.rowAccessPolicies", "create delete get getIamPolicy list setIamPolicy update"),
];
const objectViewer = of("storage.objects", "get list");
const objectUser = [...objectViewer, ...of("storage.objects", "create delete update")];
const objectAdmin = [...objectUser, ...of("storage.objects", "overrideUnlockedRetention setRetention")];
const bucketReader = ["storage.buckets.get", "storage.objects.list"];
const bucketWriter = [...bucketReader, ...of("storage.objects", "create delete")];
const browser = [...seesProjects, ...of("resourcemanager.folders", "get list")];

export const PREDEFINED_ROLES: Record<string, string[]> = {
  "roles/bigquery.admin": [
    ...dataOwner,
    ...readSessions,
    ...of("bigquery.jobs", "create get list listAll update"),
    "bigquery.rowAccessPolicies.overrideTimeTravelRestrictions",
  ],
  "roles/bigquery.dataEditor": dataEditor,
  "roles/bigquery.dataOwner": dataOwner,
  "roles/bigquery.dataViewer": dataViewer,
  "roles/bigquery.jobUser": [...seesProjects, "bigquery.jobs.create"],
  "roles/bigquery.metadataViewer": metadataViewer,
  "roles/bigquery.readSessionUser": [...seesProjects, ...readSessions],
  "roles/bigquery.resourceViewer": [...seesProjects, ...of("bigquery.jobs", "get list listAll")],
  "roles/bigquery.user": [
    ...seesProjects,
    ...readSessions,
    ...of("bigquery", "jobs.create jobs.list models.list routines.list tables.list"),
    ...of("bigquery.datasets", "create get getIamPolicy"),
  ],
  "roles/bigquerydatapolicy.maskedReader": ["bigquery.dataPolicies.maskedGet"],
  "roles/bigquerydatapolicy.rawDataReader": ["bigquery.dataPolicies.getRawData"],
  "roles/browser": [...browser, "resourcemanager.projects.getIamPolicy"],
  "roles/cloudkms.cryptoKeyEncrypterDecrypter": of("cloudkms.cryptoKeyVersions", "useToDecrypt useToEncrypt"),
  "roles/datacatalog.categoryFineGrainedReader": ["datacatalog.categories.fineGrainedGet"],
  "roles/datacatalog.viewer": [...metadataViewer, "datacatalog.taxonomies.get"].filter((p) => !p.endsWith(".list")),
  "roles/datastore.user": of("datastore.entities", "create delete get list update"),
  "roles/iam.securityReviewer": [
    ...of("resourcemanager", "folders.getIamPolicy organizations.getIamPolicy projects.getIamPolicy"),
    ...of("resourcemanager", "folders.list projects.list"),
    ...of("storage", "buckets.getIamPolicy buckets.list objects.list"),
    ...of("bigquery", "datasets.getIamPolicy tables.getIamPolicy tables.list"),
    ...of("logging", "logEntries.list sinks.list"),
  ],
  "roles/logging.viewer": of("logging", "logEntries.list sinks.get sinks.list"),
  "roles/pubsub.publisher": ["pubsub.topics.publish"],
  "roles/pubsub.viewer": of("pubsub", "subscriptions.get topics.get"),
  "roles/resourcemanager.folderViewer": browser,
  "roles/storage.admin": [
    ...seesProjects,
    ...objectAdmin,
    ...of("storage.buckets", "create delete enableObjectRetention get getIamPolicy list setIamPolicy update"),
  ],
  "roles/storage.legacyBucketOwner": [...bucketWriter, ...of("storage.buckets", "getIamPolicy setIamPolicy update")],
  "roles/storage.legacyBucketReader": bucketReader,
  "roles/storage.legacyBucketWriter": bucketWriter,
  "roles/storage.legacyObjectOwner": of("storage.objects", "get overrideUnlockedRetention setRetention update"),
  "roles/storage.legacyObjectReader": ["storage.objects.get"],
  "roles/storage.objectAdmin": objectAdmin,
  "roles/storage.objectCreator": ["storage.objects.create"],
  "roles/storage.objectUser": objectUser,
  "roles/storage.objectViewer": objectViewer,
};
