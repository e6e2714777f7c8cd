title: "spacy-wsd"
description: >
  Builds the word sense models from SemCor and WordNet, or fine-tunes one on your own
  annotations. docs/models/rebuilding.md explains the steps.

vars:
  # `python -m`, after removing the quotes that weasel leaves on arguments on Windows.
  python_m: "python -m spacy_wsd.cli.launcher"
  # Each asset is a zip archive or a directory. To use a copy that you have, skip
  # `spacy project assets` and pass, for instance, --vars.wordnet path/to/wordnet.zip.
  wordnet: "assets/wordnet.zip"
  semcor: "assets/semcor.zip"
  raganato: "assets/raganato.zip"
  masc: "assets/masc.zip"
  verbnet: "assets/verbnet3.zip"
  # Optional. Each gives `convert` a development set, and `adapt` learns from `glosstag`.
  # docs/models/rebuilding.md gives their formats.
  masc_dev: ""
  glosstag: ""
  pmb: ""
  output: "output"
  metrics: "metrics"
  name: "wsd_sm"
  version: "0.1.0"
  gpu: -1
  # For `train`.
  config: "configs/small.cfg"
  seed: 0
  # `smoke` shrinks these.
  step: 1
  max_steps: 1800
  gloss_sample: 20000
  # For `small`. A step is a batch of 2,000 word pieces.
  teacher: "large"
  distil_steps: 5600
  # 4000 gives the faster, less accurate model of docs/models/speed.md.
  compressed_steps: 0
  adapt_steps: 1500
  # For `large`.
  large_steps: 1000
  large_gloss_sample: 4000
  # For `substitution`. `raw_text` is a directory of text files or zip archives of them.
  raw_text: "assets/raw-text"
  raw_words: 1200000
  vectors: "en_core_web_md"
  mlm: "google-bert/bert-base-uncased"
  gru_examples: 100
  mlm_examples: 1000
  # For `paper`, `paper-vectors` and `paper-glove`. The configs give the size of a batch.
  paper_config: "configs/paper.cfg"
  paper_steps: 600
  # Table 6 labels few of the words, so its batches hold more.
  verb_steps: 100
  verb_batch: 12000
  glove: "assets/glove.840B.300d.txt"
  # For `finetune`.
  annotations: "assets/annotations.jsonl"
  base_model: "small"
  finetune_steps: 150
  finetune_name: "wsd_custom"

# The archives have no checksums here because `convert` checks the files inside them.
assets:
  - dest: "assets/wordnet.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
    description: "WordNet 3.0"
  - dest: "assets/semcor.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/semcor.zip"
    description: "SemCor 3.0"
  - dest: "assets/raganato.zip"
    url: "http://lcl.uniroma1.it/wsdeval/data/WSD_Unified_Evaluation_Datasets.zip"
    description: "The test sets of Raganato et al. (2017), for evaluation only"
  # weasel rewrites github.com URLs to a host that serves no archives.
  - dest: "assets/masc.zip"
    url: "https://codeload.github.com/google-research-datasets/word_sense_disambigation_corpora/zip/refs/heads/master"
    description: "MASC, whose text `small` is distilled on"
  - dest: "assets/verbnet3.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/verbnet3.zip"
    description: "VerbNet 3.3, for the analysis in `paper` only"
    extra: true
  - dest: "assets/raw-text/gutenberg.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/gutenberg.zip"
    description: "Raw text for `substitution`, in the public domain"
    extra: true
  - dest: "assets/raw-text/state_union.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/state_union.zip"
    description: "Raw text for `substitution`, in the public domain"
    extra: true
  - dest: "assets/raw-text/reuters.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/reuters.zip"
    description: "Raw text for `substitution`, for research only"
    extra: true
  - dest: "assets/raw-text/abc.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/abc.zip"
    description: "Raw text for `substitution`, for research only"
    extra: true
  - dest: "assets/raw-text/webtext.zip"
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/webtext.zip"
    description: "Raw text for `substitution`, for research only"
    extra: true

workflows:
  all: [convert, embed, train, export, evaluate, package]
  small: [convert, distil, export-distilled, adapt, export-small, evaluate-small]
  large: [convert, embed-large, train-large, export-large, evaluate-large]
  substitution: [convert, train-gru, substitute-gru, substitute-mlm]
  paper: [convert, train-paper, train-paper-verbs]
  paper-vectors: [convert, train-paper-vectors]
  paper-glove: [convert, init-glove, train-paper-glove]
  smoke: [sample]
  finetune: [convert-annotations, tune, export-tuned, package-tuned]

commands:
  - name: convert
    help: "Check the assets, and write the inventory and DocBins."
    script:
      - >-
        ${vars.python_m} spacy_wsd convert "${vars.wordnet}" "${vars.semcor}" "${vars.raganato}"
        "${vars.output}/corpus" --masc "${vars.masc_dev}" --glosstag "${vars.glosstag}"
        --pmb "${vars.pmb}" --step ${vars.step}
    # No `deps`, so that a missing or changed asset always gets convert's own message.
    no_skip: true
    outputs: ["${vars.output}/corpus/train.spacy"]

  - name: embed
    help: "Embed WordNet's glosses."
    script:
      - >-
        ${vars.python_m} spacy_wsd embed "${vars.wordnet}" "${vars.output}/corpus/glosses.npy"
        --step ${vars.step}
    outputs: ["${vars.output}/corpus/glosses.npy"]

  - name: train
    help: "Train the scorer from the labels, with no teacher. It resumes."
    script:
      - >-
        ${vars.python_m} spacy train "${vars.config}" --output "${vars.output}/training"
        --system.seed ${vars.seed}
        --paths.corpus "${vars.output}/corpus" --corpora.train.step ${vars.step}
        --training.max_steps ${vars.max_steps} --gpu-id ${vars.gpu}
    deps:
      - "${vars.output}/corpus/train.spacy"
      - "${vars.output}/corpus/glosses.npy"
      # Last: weasel's interpolation joins a bare variable with the list item after it.
      - "${vars.config}"
    outputs: ["${vars.output}/training/model-last"]

  - name: export
    help: "Export the model to int8 ONNX, and calibrate it."
    script:
      - >-
        ${vars.python_m} spacy_wsd export "${vars.output}/training/model-last"
        "${vars.output}/corpus/dev" "${vars.output}/pipeline"
        --gloss-sample ${vars.gloss_sample}
    deps: ["${vars.output}/training/model-last"]
    outputs: ["${vars.output}/pipeline"]

  - name: evaluate
    help: "Measure the exported model, its torch original, and each term's share."
    script:
      - >-
        ${vars.python_m} spacy_wsd evaluate "${vars.output}/corpus/test/ALL.spacy"
        "${vars.output}/corpus/dev/semcor.spacy" --model "${vars.output}/pipeline"
        --counts "${vars.output}/corpus/semcor-counts.json"
        --output "${vars.metrics}/untaught.json"
      - >-
        ${vars.python_m} spacy_wsd ablate "${vars.output}/training/model-last"
        "${vars.output}/corpus/test/ALL.spacy"
        --counts "${vars.output}/corpus/semcor-counts.json"
        --output "${vars.metrics}/untaught-torch.json"
    deps: ["${vars.output}/pipeline"]
    outputs: ["${vars.metrics}/untaught.json", "${vars.metrics}/untaught-torch.json"]

  - name: package
    help: "Build a wheel of the pipeline."
    script:
      - >-
        ${vars.python_m} spacy package "${vars.output}/pipeline" "${vars.output}"
        --name ${vars.name} --version ${vars.version} --build wheel --force
    deps: ["${vars.output}/pipeline"]
    outputs_no_cache: ["${vars.output}/en_${vars.name}-${vars.version}"]

  - name: distil
    help: "Distil the teacher into a shallow encoder. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd distil configs/small.cfg "${vars.output}/corpus" "${vars.masc}"
        "${vars.output}/small/training" --teacher "${vars.teacher}"
        --steps ${vars.distil_steps} --compressed-steps ${vars.compressed_steps}
        --step ${vars.step}
    # The teacher may be a directory whose content has changed.
    no_skip: true
    outputs: ["${vars.output}/small/training/model-last"]

  - name: export-distilled
    help: "Export the distilled model to int8 ONNX, and calibrate it."
    script:
      - >-
        ${vars.python_m} spacy_wsd export "${vars.output}/small/training/model-last"
        "${vars.output}/corpus/dev" "${vars.output}/small/distilled"
        --gloss-sample ${vars.gloss_sample}
    deps: ["${vars.output}/small/training/model-last"]
    outputs: ["${vars.output}/small/distilled"]

  - name: adapt
    help: "Adapt it to rare senses, queries, headlines and chat. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd adapt "${vars.output}/small/distilled" "${vars.output}/corpus"
        "${vars.masc}" "${vars.output}/small/adaptation" --glosstag "${vars.glosstag}"
        --steps ${vars.adapt_steps} --seed ${vars.seed} --step ${vars.step}
    deps: ["${vars.output}/small/distilled"]
    outputs: ["${vars.output}/small/adaptation/model-last"]

  - name: export-small
    help: "Export the adapted model to int8 ONNX, and calibrate it."
    script:
      - >-
        ${vars.python_m} spacy_wsd export "${vars.output}/small/adaptation/model-last"
        "${vars.output}/corpus/dev" "${vars.output}/small/pipeline"
        --gloss-sample ${vars.gloss_sample}
    deps: ["${vars.output}/small/adaptation/model-last"]
    outputs: ["${vars.output}/small/pipeline"]

  - name: evaluate-small
    help: "Measure the exported small model."
    script:
      - >-
        ${vars.python_m} spacy_wsd evaluate "${vars.output}/corpus/test/ALL.spacy"
        "${vars.output}/corpus/dev/semcor.spacy" --model "${vars.output}/small/pipeline"
        --counts "${vars.output}/corpus/semcor-counts.json"
        --output "${vars.metrics}/small.json"
    deps: ["${vars.output}/small/pipeline"]
    outputs: ["${vars.metrics}/small.json"]

  - name: embed-large
    help: "Embed WordNet's glosses, those of ambiguous words with a stronger encoder."
    script:
      - >-
        ${vars.python_m} spacy_wsd embed "${vars.wordnet}" "${vars.output}/corpus/strong-glosses.npy"
        --strong-encoder sentence-transformers/all-mpnet-base-v2 --step ${vars.step}
    outputs: ["${vars.output}/corpus/strong-glosses.npy"]

  - name: train-large
    help: "Encode the training data with RoBERTa, train the scorer, and tune RoBERTa. It resumes."
    script:
      - >-
        ${vars.python_m} spacy train configs/large.cfg --output "${vars.output}/large/training"
        --paths.corpus "${vars.output}/corpus" --corpora.train.step ${vars.step}
        --training.max_steps ${vars.large_steps} --gpu-id ${vars.gpu}
    deps:
      - "configs/large.cfg"
      - "${vars.output}/corpus/train.spacy"
      - "${vars.output}/corpus/strong-glosses.npy"
    outputs: ["${vars.output}/large/training/model-last"]

  - name: export-large
    help: "Export the large model to int8 ONNX, and calibrate it."
    script:
      - >-
        ${vars.python_m} spacy_wsd export "${vars.output}/large/training/model-last"
        "${vars.output}/corpus/dev" "${vars.output}/large/pipeline"
        --gloss-sample ${vars.large_gloss_sample}
    deps: ["${vars.output}/large/training/model-last"]
    outputs: ["${vars.output}/large/pipeline"]

  - name: evaluate-large
    help: "Measure the exported large model."
    script:
      - >-
        ${vars.python_m} spacy_wsd evaluate "${vars.output}/corpus/test/ALL.spacy"
        "${vars.output}/corpus/dev/semcor.spacy" --model "${vars.output}/large/pipeline"
        --counts "${vars.output}/corpus/semcor-counts.json"
        --output "${vars.metrics}/large.json"
    deps: ["${vars.output}/large/pipeline"]
    outputs: ["${vars.metrics}/large.json"]

  - name: train-gru
    help: "Train the GRU fit function on raw text, and a copy further on SemCor's senses."
    script:
      - >-
        ${vars.python_m} spacy_wsd train-fit "${vars.raw_text}" --folder "${vars.output}/substitution"
        --pipeline "${vars.vectors}" --words ${vars.raw_words} --senses "${vars.output}/corpus"
        --output "${vars.metrics}/substitution.json"
    deps: ["${vars.raw_text}"]
    outputs: ["${vars.output}/substitution/gru.safetensors"]

  - name: substitute-gru
    help: "Build and measure the substitution models with the GRUs."
    script:
      - >-
        ${vars.python_m} spacy_wsd substitution gru "${vars.output}/substitution/gru.safetensors"
        "${vars.output}/corpus" "${vars.output}/substitution/gru"
        --examples-per-word ${vars.gru_examples} --output "${vars.metrics}/substitution.json"
      - >-
        ${vars.python_m} spacy_wsd substitution gru_supervised
        "${vars.output}/substitution/gru_supervised.safetensors" "${vars.output}/corpus"
        "${vars.output}/substitution/gru_supervised" --examples-per-word 0
        --output "${vars.metrics}/substitution.json"
    deps: ["${vars.output}/substitution/gru.safetensors"]
    outputs: ["${vars.output}/substitution/gru", "${vars.output}/substitution/gru_supervised"]

  - name: substitute-mlm
    help: "The same with a masked language model, whose encoding resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd substitution mlm "${vars.mlm}" "${vars.output}/corpus"
        "${vars.output}/substitution/mlm" --examples-per-word ${vars.mlm_examples}
        --output "${vars.metrics}/substitution.json"
    outputs: ["${vars.output}/substitution/mlm"]

  - name: train-paper
    help: "Train the paper's three variants over BERT, for its Tables 3 and 5. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd paper "${vars.paper_config}" "${vars.output}/corpus"
        "${vars.output}/paper/bert" --steps ${vars.paper_steps}
        --output "${vars.metrics}/paper.json"
        --gpu-id ${vars.gpu}
    no_skip: true

  - name: train-paper-verbs
    help: "Train them on two sets of verbs, for its Table 6. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd paper-verbs "${vars.paper_config}" "${vars.output}/corpus"
        "${vars.verbnet}" "${vars.output}/paper/verbs" --steps ${vars.verb_steps}
        --batch ${vars.verb_batch} --output "${vars.metrics}/paper-verbs.json"
        --gpu-id ${vars.gpu}
    no_skip: true

  - name: train-paper-vectors
    help: "Train them over the word vectors of a spaCy pipeline. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd paper configs/paper-vectors.cfg "${vars.output}/corpus"
        "${vars.output}/paper/vectors" --steps ${vars.paper_steps} --vectors "${vars.vectors}"
        --output "${vars.metrics}/paper-vectors.json"
        --gpu-id ${vars.gpu}
    no_skip: true

  - name: init-glove
    help: "Make a pipeline of a GloVe text file."
    script:
      - >-
        ${vars.python_m} spacy init vectors en "${vars.glove}" "${vars.output}/paper/glove-vectors"
    deps: ["${vars.glove}"]
    outputs: ["${vars.output}/paper/glove-vectors"]

  - name: train-paper-glove
    help: "Train the variants over it. It resumes."
    script:
      - >-
        ${vars.python_m} spacy_wsd paper configs/paper-vectors.cfg "${vars.output}/corpus"
        "${vars.output}/paper/glove" --steps ${vars.paper_steps}
        --vectors "${vars.output}/paper/glove-vectors" --output "${vars.metrics}/paper-glove.json"
        --gpu-id ${vars.gpu}
    no_skip: true

  - name: sample
    help: "Run `all` on a small sample, to check the steps. The model is of no use."
    script:
      - >-
        ${vars.python_m} spacy project run all . --vars.step 50 --vars.max_steps 8
        --vars.gloss_sample 200 --vars.output "${vars.output}/smoke"
        --vars.metrics "${vars.output}/smoke/metrics" --vars.wordnet "${vars.wordnet}"
        --vars.semcor "${vars.semcor}" --vars.raganato "${vars.raganato}"
    no_skip: true

  - name: convert-annotations
    help: "Check your annotations, and split them into training and development data."
    script:
      - >-
        ${vars.python_m} spacy_wsd convert-annotations "${vars.annotations}"
        --model "${vars.base_model}" --output "${vars.output}/tuned/corpus"
    deps: ["${vars.annotations}"]
    no_skip: true
    outputs: ["${vars.output}/tuned/corpus"]

  - name: tune
    help: "Fine-tune the base model on them."
    script:
      - >-
        ${vars.python_m} spacy train configs/finetune.cfg --output "${vars.output}/tuned/training"
        --paths.corpus "${vars.output}/tuned/corpus" --paths.model "${vars.base_model}"
        --training.max_steps ${vars.finetune_steps} --gpu-id ${vars.gpu}
    deps: ["configs/finetune.cfg", "${vars.output}/tuned/corpus"]
    # `base_model` may be a name, which `deps` rejects, or a directory whose content changed.
    no_skip: true
    outputs: ["${vars.output}/tuned/training/model-best"]

  - name: export-tuned
    help: "Export the fine-tuned model."
    script:
      - >-
        ${vars.python_m} spacy_wsd export "${vars.output}/tuned/training/model-best"
        "${vars.output}/tuned/corpus/dev.spacy" "${vars.output}/tuned/pipeline"
        --gloss-sample ${vars.gloss_sample}
    deps: ["${vars.output}/tuned/training/model-best"]
    outputs: ["${vars.output}/tuned/pipeline"]

  - name: package-tuned
    help: "Build a wheel of the fine-tuned pipeline."
    script:
      - >-
        ${vars.python_m} spacy package "${vars.output}/tuned/pipeline" "${vars.output}"
        --name ${vars.finetune_name} --version ${vars.version} --build wheel --force
    deps: ["${vars.output}/tuned/pipeline"]
    outputs_no_cache: ["${vars.output}/en_${vars.finetune_name}-${vars.version}"]
