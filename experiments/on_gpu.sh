#!/usr/bin/env bash
# All that needs a GPU: the tests, timings beside PyTorch with cuDNN, and both papers at full size.
#
#   pip install -e '.[cuda,test,benchmarks]' && experiments/on_gpu.sh DATA WORKDIR
#
# DATA holds the corpus folders yelp, amazon, yelp_tense, amazon_tense and yelp_stars.
# A step that fails is named at the end, and the same command resumes every training.
set -u
data=$(realpath "${1:?Give the folder of corpora.}") workdir=$(realpath -m "${2:?Give a workdir.}")
cd "$(dirname "$0")/.."
python -c "import jax; jax.devices('cuda')" || exit 1
export XLA_PYTHON_CLIENT_PREALLOCATE=false  # Leaves memory for PyTorch.
failed=()

step() { echo "== $*" >&2; "$@" || failed+=("$*"); }

# paper PAPER BINARY[.VARIANT] FLAG...
paper() {
    step python -m "experiments.$1.${2%%.*}" --flagfile="experiments/flags/$1/$2.paper.flags" \
        --workdir="$workdir" "${@:3}"
}

step python -m pytest -n0
timed=(--data="$data/yelp" --device=cuda)
step python -m benchmarks.speed "${timed[@]}" --out="$workdir/speed.json"
step python -m benchmarks.adversarial "${timed[@]}" --out="$workdir/adversarial_speed.json" \
    --size=500 --style_size=200 --filters=128 --rows=40 --sampled_softmax=false

yelp=(--yelp="$data/yelp" --yelp_tense="$data/yelp_tense")
amazon=(--amazon="$data/amazon" --amazon_tense="$data/amazon_tense")
stars=--yelp_stars="$data/yelp_stars"
for binary in figures_1_2 table_1 table_3; do paper style_matrix $binary "${yelp[@]}" "$stars"; done
for binary in table_5 table_4; do paper style_matrix $binary "${yelp[@]}" "${amazon[@]}"; done
paper style_matrix table_6 "${yelp[@]}" "${amazon[@]}" "$stars"
paper style_matrix pretrained "${yelp[@]}"  # It needs BART, and ends by asking for a reading.
paper style_matrix figure_3 --data="$data/yelp"
for corpus in yelp amazon; do
    for binary in table_2.$corpus appendix.$corpus baselines; do
        paper style_matrix $binary --data="$data/$corpus"
    done
done
for binary in table_1 table_2; do paper style_versus_content $binary --data="$data/yelp"; done

if ((${#failed[@]})); then printf 'Failed: %s\n' "${failed[@]}" >&2; exit 1; fi
